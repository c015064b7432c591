import type OpenAI from "openai";
import type { Usage } from "../../run/budget.ts";
import { messageOf } from "../../util/json.ts";
import type { Model } from "../config.ts";
import { redactText } from "../redact.ts";
import type { Env } from "../run-context.ts";
import { bounded, watched } from "../transport.ts";
import { postToOpenAi } from "./apis/post.ts";
import { endpointOf, type Surroundings } from "./endpoint.ts";
import type { Network } from "./exchange.ts";
import { count } from "./price.ts";
import { Upload } from "./upload.ts";

/** The failure of a request that certainly did not reach the provider. */
class Unsent extends Error {}

/** What a failure of `embed` is charged. */
export const usageOfFailure = (thrown: unknown): Partial<Usage> =>
  thrown instanceof Unsent ? {} : { modelCalls: 1 };

/** Returns one vector for each text. It throws an error whose message is safe to record. */
export async function embed(
  model: Model,
  input: string[],
  context: Surroundings,
  io: Network & { env: Env },
): Promise<{ vectors: Float32Array[]; tokens: number }> {
  const found = endpointOf(model, context, io.env);
  if (!found.ok) throw new Unsent(found.message);
  const endpoint = found.value;
  // Floats are every provider's default, and Voyage refuses a request that asks for them by name.
  const body = { ...model.params, encoding_format: undefined, model: endpoint.model, input };
  const upload = new Upload();
  const fetch = upload.wrap(io.fetch);
  const { data, usage } = await watched(io, model.timeoutSeconds, async (watch) => {
    const response = await postToOpenAi("/embeddings", body, endpoint, { ...watch, fetch });
    return (await bounded(response).json()) as OpenAI.CreateEmbeddingResponse;
  }).catch((cause) => {
    const Failure = upload.mayHaveArrived ? Error : Unsent;
    throw new Failure(redactText(messageOf(cause), endpoint.secrets), { cause });
  });
  if (data?.length !== input.length) throw new Error("The model gave too few or too many vectors.");
  const vectors = data.map(({ embedding }) => Float32Array.from(embedding));
  return { vectors, tokens: count(usage?.prompt_tokens ?? usage?.total_tokens) };
}
