import { loadCompose } from "../../../src/features/channels/email/index.ts";
import { loadParser } from "../../../src/features/channels/email/receive.ts";

/** The Worker loads these at their first use. That takes real time, which a fake clock would not wait for. */
export const loadLazyModules = () => Promise.all([loadParser(), loadCompose(), import("marked")]);
