import { reportRefusal, request, type Tokens } from "./client.ts";
import type { Saved } from "./saved.ts";
import type { Settings } from "./settings.ts";

/** The tokens of a customer with no account. All the browser's tabs are the same visitor. */
export function visitorTokens({ base, getTurnstileToken }: Settings, saved: Saved): Tokens {
  let making: Promise<string | undefined> | undefined;

  async function make(): Promise<string | undefined> {
    const response = await request(`${base}v1/visitors`, undefined, {
      turnstile: await getTurnstileToken?.(),
    });
    if (!response.ok) return void (await reportRefusal(response));
    const { token, user } = (await response.json()) as Record<"token" | "user", string>;
    // Another tab may have got one meanwhile.
    if (saved.value.visitorToken) return saved.value.visitorToken;
    // A new visitor cannot open the last one's chat, but what they have written is still theirs to send.
    const unsent = saved.value.unsent?.map(({ chat, ...message }) => ({ ...message, after: 0 }));
    saved.set({ user, visitorToken: token, chat: undefined, seen: undefined, unsent });
    return token;
  }

  async function get(): Promise<string | undefined> {
    if (saved.value.visitorToken) return saved.value.visitorToken;
    making ??= make()
      .catch(() => undefined)
      .finally(() => {
        making = undefined;
      });
    return making;
  }

  return {
    get,
    renew(refused) {
      if (saved.value.visitorToken === refused) saved.set({ visitorToken: undefined });
      return get();
    },
  };
}
