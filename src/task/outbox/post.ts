import type { Config } from "../../config/schema.ts";
import { renderTarget, type Target, withEnv } from "../../harness/boundary.ts";
import type { Delivery } from "./sink.ts";

/** Posts JSON to a place that the config names, and throws unless that answers 2xx. */
export async function post(
  target: Target,
  body: string,
  { hosts }: Config,
  { host, signal, heard }: Delivery,
): Promise<void> {
  const rendered = renderTarget(target, withEnv({}, host.env), hosts);
  if (!rendered.ok) throw new Error(rendered.message);
  const { url, headers } = rendered.value;
  headers.set("content-type", "application/json");
  const response = await host
    .fetch(url, { method: "POST", headers, body, signal, redirect: "manual" })
    .catch(() => {
      // The platform's own error may quote the URL, which may hold a secret.
      throw new Error(`${url.host} cannot be reached.`);
    });
  heard();
  await response.body?.cancel();
  if (!response.ok) throw new Error(`${url.host} answered ${response.status}.`);
}
