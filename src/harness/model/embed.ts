import { messageOf } from "../../run/json.ts";
import type { Model } from "../config.ts";
import { redactText } from "../redact.ts";
import { bounded, watched } from "../transport.ts";
import type { HarnessIo, HarnessView } from "../view.ts";
import { endpointOf } from "./endpoint.ts";
import { count } from "./price.ts";

/** One vector for each text. Throws an error that is safe to record. */
export async function embed(
  model: Model,
  input: string[],
  view: HarnessView,
  io: HarnessIo,
): Promise<{ vectors: Float32Array[]; tokens: number }> {
  const endpoint = endpointOf(model, view, io.env);
  if (!endpoint.ok) throw new Error(endpoint.message);
  const { connect, secrets } = endpoint.value;
  const client = connect(async (url, init) => bounded(await io.fetch(url, init)));
  const body = { ...model.params, model: endpoint.value.model, input };
  const { data, usage } = await watched(io, model.timeoutSeconds, ({ signal }) =>
    client.embeddings.create({ ...body, encoding_format: "float" }, { signal }),
  ).catch((thrown) => {
    throw new Error(redactText(messageOf(thrown), secrets));
  });
  if (data?.length !== input.length) throw new Error("The model gave too few or too many vectors.");
  const vectors = data.map(({ embedding }) => Float32Array.from(embedding));
  return { vectors, tokens: count(usage?.prompt_tokens) };
}
