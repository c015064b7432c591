import { referencesOf } from "../../expr/references.ts";
import { expressionsIn } from "../../expr/template.ts";
import type { HarnessConfig } from "../../harness/config.ts";
import type { Fetch, HarnessIo } from "../../harness/run-context.ts";
import type { Signing, Unsigned } from "../../harness/signing.ts";
import { canonical } from "../../util/json.ts";
import { memoByObject } from "../../util/memo.ts";
import { digest } from "../../util/text.ts";
import type { Credential } from "./config.ts";

export type WithCredentials = HarnessConfig & { credentials?: Record<string, Credential> };

export const namesIn = memoByObject((headers: Record<string, string>): string[] => [
  ...new Set(
    expressionsIn(headers)
      .flatMap((expression) => referencesOf(expression).paths)
      .flatMap(([root, name]) => (root === "credentials" && name) || []),
  ),
]);

export async function signWith(
  names: string[],
  config: WithCredentials,
  service: HarnessIo["service"],
): Promise<Signing | Unsigned> {
  /** Gives a token for each name. Those in `refused` are renewed. */
  async function tokensFor(
    refused: Record<string, string> = {},
  ): Promise<{ tokens: Record<string, string> } | Unsigned> {
    const tokens: Record<string, string> = {};
    for (const name of names) {
      const credential = config.credentials?.[name];
      if (!credential) return { problem: `The config has no credentials.${name}.`, isFinal: true };
      const found = await service("token", digest(canonical(credential))).token(
        credential,
        config.hosts,
        refused[name],
      );
      if ("problem" in found) return { ...found, problem: `credentials.${name}: ${found.problem}` };
      tokens[name] = found.token;
    }
    return { tokens };
  }

  const found = await tokensFor();
  if ("problem" in found) return found;
  const first = found.tokens;
  const secrets = Object.values(first);
  let renewal: Promise<Record<string, string> | undefined> | undefined;

  /** An attempt may make several requests, as to an MCP server, and renews only once. */
  const wrap =
    (fetch: Fetch): Fetch =>
    async (url, init) => {
      const send = (tokens = first): Promise<Response> =>
        fetch(url, { ...init, headers: withTokens(init?.headers, first, tokens) });
      const renewed = await renewal;
      const response = await send(renewed);
      if (response.status !== 401 || renewed) return response;

      renewal ??= tokensFor(first).then(
        (next) => ("tokens" in next ? next.tokens : undefined),
        () => undefined,
      );
      const tokens = await renewal;
      if (!tokens) return response;
      secrets.push(...Object.values(tokens));
      await response.body?.cancel();
      return send(tokens);
    };
  return { scope: { credentials: first }, secrets, wrap };
}

function withTokens(
  headers: HeadersInit | undefined,
  old: Record<string, string>,
  tokens: Record<string, string>,
): Headers {
  const replaced = (value: string): string =>
    Object.entries(old).reduce(
      (text, [name, token]) => text.replaceAll(token, () => tokens[name] ?? token),
      value,
    );
  return new Headers(Array.from(new Headers(headers), ([name, value]) => [name, replaced(value)]));
}
