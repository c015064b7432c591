import type { Clock } from "../../util/platform.ts";
import type { Model } from "../config.ts";
import type { Fetch, HarnessIo } from "../run-context.ts";
import { watched } from "../transport.ts";
import { APIS } from "./apis/index.ts";
import { withRealNames, withSafeNames } from "./argument-names.ts";
import { forOwner } from "./dialect.ts";
import { Draft, type DraftOptions } from "./draft.ts";
import type { Endpoint } from "./endpoint.ts";
import { FileSplicer } from "./files.ts";
import { prefixHashes } from "./measure.ts";
import type { Prompt, Reply } from "./prompt.ts";
import { withThinkingBelow } from "./thinking.ts";
import { Upload } from "./upload.ts";

export interface Asking extends Omit<DraftOptions, "startsInThink"> {
  model: Pick<Model, "params" | "timeoutSeconds">;
  endpoint: Endpoint;
  prompt: Prompt;
  outputTokens: number;
  /** Leaves out all signed thinking, because the provider has refused some of it. */
  isUnsigned?: boolean;
}

/** What an exchange needs in order to reach a provider. */
export interface Network {
  fetch: Fetch;
  clock: Clock;
  signal?: AbortSignal;
  filePieces?: HarnessIo["filePieces"];
}

/** What came back. After a failure, `thrown` is its cause, and the reply is as far as it got. */
export interface Exchange {
  draft: Draft;
  reply: Reply;
  thrown?: unknown;
  /** If this is false, the provider certainly did not get the request. */
  mayHaveArrived: boolean;
}

/** Sends one prompt through its endpoint's API, and gathers the reply. It does not throw. */
export async function exchange(asking: Asking, network: Network): Promise<Exchange> {
  const { model, endpoint, prompt, outputTokens } = asking;
  const draft = new Draft({ ...asking, startsInThink: endpoint.dialect.startsInThink });
  const prefixAt = prefixHashes(prompt);
  const isSignedFor = (index: number, prefix: string): boolean =>
    !asking.isUnsigned && prefix === prefixAt(index);
  const splicer = new FileSplicer();
  const offered = withSafeNames(prompt);
  const messages = forOwner(offered.messages, endpoint, isSignedFor, (file) => splicer.stand(file));
  const { filePieces } = network;
  const upload = new Upload();
  const fetch = upload.wrap(
    network.fetch,
    filePieces && ((body) => splicer.fill(body, filePieces)),
  );
  const params = withThinkingBelow(outputTokens, model.params);
  const request = { ...offered, messages, endpoint, params, outputTokens };

  const thrown = await watched(network, model.timeoutSeconds, async (watch) => {
    const events = APIS[endpoint.api].stream(request, { ...watch, fetch });
    for await (const event of events) {
      watch.signal.throwIfAborted();
      draft.add(event);
    }
  }).catch((cause: unknown) => cause);
  const finished = draft.finish(endpoint.owner, () => prefixAt(messages.length));
  const reply = withRealNames(finished, prompt.tools);
  return { draft, thrown, reply, mayHaveArrived: upload.mayHaveArrived };
}
