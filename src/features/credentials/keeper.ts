import type { Unsigned } from "../../harness/signing.ts";
import { watched } from "../../harness/transport.ts";
import { seal, unseal } from "../../harness/user-secrets.ts";
import type { ServiceHost } from "../../tenant/services.ts";
import { META_TABLE, MetaTable } from "../../util/meta.ts";
import { digest } from "../../util/text.ts";
import type { Credential } from "./config.ts";
import { type Client, clientOf, grantFor } from "./grant.ts";

const GRANT_SECONDS = 10;
/** A token is renewed this long before it ends, or after three quarters of its life if that is later. */
const MARGIN_SECONDS = 60;
/** A server need not say how long a token lasts. If it ends sooner than this, a 401 renews it. */
const USUAL_SECONDS = 3600;

type Token = { token: string } | Unsigned;

/**
 * The service that keeps one credential's token. All tasks share it, since some servers limit how many tokens they
 * give, or end one when they give the next. It is stored sealed, as a user's secrets are.
 */
export class TokenKeeper {
  readonly #host: ServiceHost;
  readonly #meta: MetaTable<{ sealed: string }>;
  #renewal: Promise<Token> | undefined;

  constructor(host: ServiceHost) {
    this.#host = host;
    host.storage.exec(`CREATE TABLE IF NOT EXISTS ${META_TABLE}`);
    this.#meta = new MetaTable(host.storage);
  }

  /** `refused` is a token that a service has just answered with 401. */
  async token(
    credential: Credential,
    hosts: string[] | undefined,
    refused?: string,
  ): Promise<Token> {
    const { env, clock } = this.#host;
    const client = clientOf(credential, hosts, env);
    if (!client.ok) return { problem: `${client.message}.`, isFinal: true };
    const kept = unseal(this.#meta.get("sealed"), env);
    const { token, owner, renewAt } = kept.ok ? kept.value : {};
    if (
      token &&
      token !== refused &&
      owner === ownerOf(client.value) &&
      clock.now() < Number(renewAt)
    )
      return { token };

    this.#renewal ??= this.#renew(client.value).finally(() => {
      this.#renewal = undefined;
    });
    return this.#renewal;
  }

  async #renew(client: Client): Promise<Token> {
    const { env, clock, fetch } = this.#host;
    const askedAt = clock.now();
    // The platform's own error may quote the URL, which may hold a secret.
    const unreached = { problem: `${new URL(client.url).host} cannot be reached.`, isFinal: false };
    const grant = await watched({ clock }, GRANT_SECONDS, ({ signal }) =>
      grantFor(client, fetch, signal),
    ).catch(() => unreached);
    if ("problem" in grant) return grant;
    const { token, seconds = USUAL_SECONDS } = grant;
    const renewAt = askedAt + 1000 * (seconds - Math.min(MARGIN_SECONDS, seconds / 4));
    this.#meta.set(
      "sealed",
      seal({ token, owner: ownerOf(client), renewAt: String(renewAt) }, env),
    );
    return { token };
  }
}

/** A deploy may change what a template gives, and the old token is then another client's. */
const ownerOf = (client: Client): string => digest(JSON.stringify(client));
