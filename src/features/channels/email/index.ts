import { z } from "zod";
import { failureOf, finalFailure } from "../../../task/outbox/post.ts";
import { lazy } from "../../../util/lazy.ts";
import { HOUR_MS } from "../../../util/time.ts";
import { TOKEN_LENGTH } from "../token.ts";
import type { ChannelContext } from "../type.ts";
import { channel } from "../type.ts";
import type { MailAddress } from "./address.ts";
import { isAddress, mailboxOf } from "./address.ts";

/** An address has room for 64 characters before its @, and a reply's must also hold a token. */
const LONGEST_LOCAL_PART = 64 - "+".length - TOKEN_LENGTH;

const settings = z.strictObject({
  from: z
    .string()
    .refine(
      (text) => isAddress(text) && !text.includes("+"),
      "must be an address such as help@shop.example, with no +",
    )
    .refine(
      (text) => text.indexOf("@") <= LONGEST_LOCAL_PART,
      `may have ${LONGEST_LOCAL_PART} characters before the @, to leave room for a token`,
    ),
  name: z
    .string()
    .regex(/^\P{Cc}{1,100}$/u, "must be one short line")
    .optional(),
  binding: z.string().default("EMAIL"),
  perDay: z.int().positive().default(20),
  notify: z.boolean().default(false),
});

export type MailSettings = z.infer<typeof settings>;

export const loadCompose = lazy(() => import("./compose.ts"));

/** Cloudflare's other codes say that the same mail would be refused again. */
const PASSING_ERRORS: Record<string, number> = {
  E_RATE_LIMIT_EXCEEDED: 0,
  E_INTERNAL_SERVER_ERROR: 0,
  E_DAILY_LIMIT_EXCEEDED: HOUR_MS,
};

export const email = channel<MailSettings, MailAddress>({
  settings,
  // With its HTML, and in any encoding, this much still fits one mail.
  maxTextLength: 100_000,
  dailyLimit: ({ to }, { perDay }) => ({ key: mailboxOf(to), most: perDay }),

  async deliver(part, address, context) {
    if (part.type !== "message") return;
    const { mail, leftOut } = (await loadCompose()).compose(part, address, context.settings);
    await bindingOf(context)
      .send(mail)
      .catch(({ code }: { code?: unknown }) => {
        if (typeof code !== "string")
          throw new Error("Cloudflare's mail service could not be reached.");
        const retryAfterMs = PASSING_ERRORS[code];
        throw failureOf(`Cloudflare refused the mail with ${code}.`, {
          isFinal: retryAfterMs === undefined,
          retryAfterMs,
        });
      });
    if (leftOut > 0)
      throw finalFailure(
        `The text was sent, but ${leftOut} of its files did not fit in a mail of 5 MiB.`,
      );
  },

  async check(context) {
    bindingOf(context);
    return `Replies can be sent from ${context.settings.from}. Write to it, to see that it is routed to this Worker.`;
  },
});

function bindingOf({ env, settings: { binding } }: ChannelContext<MailSettings>): SendEmail {
  const found = env[binding] as SendEmail | undefined;
  if (typeof found?.send === "function") return found;
  throw new Error(
    `The binding ${binding} is missing. Add [[send_email]] with name = "${binding}" to wrangler.toml.`,
  );
}
