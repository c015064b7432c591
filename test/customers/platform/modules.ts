import { loadCompose } from "../../../src/features/channels/email/index.ts";
import { loadParser } from "../../../src/features/channels/email/receive.ts";
import { loadOpenAi } from "../../../src/harness/model/apis/openai-client.ts";

/** The Worker loads these at their first use. That takes real time, which a fake clock would not wait for. */
export const loadLazyModules = () =>
  Promise.all([loadOpenAi(), loadParser(), loadCompose(), import("marked")]);
