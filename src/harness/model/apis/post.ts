import type { Connection } from "../api.ts";
import type { Endpoint } from "../endpoint.ts";
import { refusalIn } from "../faults.ts";

interface Posting {
  /** It is added to the path of the endpoint's address, whose query stays. */
  path: string;
  /** The config's own headers replace these. */
  headers: Record<string, string>;
  body: object;
}

/**
 * Posts JSON to a model's API, and returns the response unread. The providers' own clients are not used, since their
 * readers garble the streams of several compatible services, and hide the `[DONE]` that marks a stream as complete.
 */
export async function post(
  { path, headers: own, body }: Posting,
  endpoint: Endpoint,
  { fetch, signal }: Connection,
): Promise<Response> {
  const { origin, pathname, search } = endpoint.url;
  const url = origin + pathname.replace(/\/+$/, "") + path + search;
  const headers = new Headers({
    "content-type": "application/json",
    accept: "application/json",
    // A Worker sends none by itself, and some firewalls refuse a request without one.
    "user-agent": "troika",
    ...own,
  });
  for (const [name, value] of endpoint.headers) headers.set(name, value);
  const response = await fetch(url, {
    method: "POST",
    headers,
    body: JSON.stringify(body),
    signal,
  });
  if (!response.ok) throw await refusalIn(response);
  return response;
}

export function postToOpenAi(
  path: string,
  body: object,
  endpoint: Endpoint,
  connection: Connection,
): Promise<Response> {
  const headers = endpoint.apiKey ? { authorization: `Bearer ${endpoint.apiKey}` } : undefined;
  return post({ path, body, headers: { ...headers } }, endpoint, connection);
}
