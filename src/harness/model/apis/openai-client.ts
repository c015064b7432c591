import { VERSION } from "openai/version";
import { lazy } from "../../../util/lazy.ts";
import { memo } from "../../../util/memo.ts";
import type { Fetch } from "../../run-context.ts";
import type { Connection } from "../api.ts";
import type { Endpoint } from "../endpoint.ts";
import { refusalIn } from "../faults.ts";

/**
 * Clients are cached and shared between attempts, so each request carries its attempt's `fetch`.
 */
type Routed = RequestInit & { via: Fetch };

export const loadOpenAi = lazy(() => import("openai/client"));

const clientAt = memo(16, async (settings) => {
  const { OpenAI } = await loadOpenAi();
  const [address, apiKey, headers]: [string, string, [string, string][]] = JSON.parse(settings);
  const url = new URL(address);
  // Every credential is set explicitly, or the client would take OpenAI's from the environment.
  return new OpenAI({
    baseURL: url.origin + url.pathname,
    defaultQuery: Object.fromEntries(url.searchParams),
    apiKey: apiKey || "none",
    adminAPIKey: null,
    organization: null,
    project: null,
    defaultHeaders: {
      // The client would name itself after its class, which a minifier renames.
      "user-agent": `OpenAI/JS ${VERSION}`,
      ...(!apiKey && { authorization: null }),
      ...Object.fromEntries(headers),
    },
    maxRetries: 0,
    logLevel: "off",
    fetch(input, routed) {
      const { via, ...init } = routed as Routed;
      return via(input, init);
    },
  });
});

/**
 * Posts to one of OpenAI's APIs, and returns the response unread. The client's own reader garbles
 * the streams of several providers, and hides the `[DONE]` that marks a stream as complete.
 */
export async function postToOpenAi(
  path: string,
  body: object,
  { url, apiKey, headers }: Endpoint,
  { fetch, signal }: Connection,
): Promise<Response> {
  // The client would replace what `fetch` throws with errors of its own, which say less.
  let failure: unknown;
  const via: Fetch = async (input, init) => {
    try {
      const response = await fetch(input, init);
      if (!response.ok) throw await refusalIn(response);
      return response;
    } catch (thrown) {
      failure = thrown;
      throw thrown;
    }
  };
  const fetchOptions: object = { via } satisfies Routed;
  const client = await clientAt(JSON.stringify([url, apiKey, [...headers]]));
  return client
    .post(path, { body, signal, fetchOptions })
    .asResponse()
    .catch((thrown) => Promise.reject(failure ?? thrown));
}
