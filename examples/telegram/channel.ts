// A Telegram bot, written with nothing but the public `channel()`. It has been run only against a mock.

import { type ChannelEvent, channel, plugin, z } from "troika-agents";

const settings = z.strictObject({
  token: z.string().describe("The bot's token, from BotFather."),
  secret: z.string().describe("The secret_token that was given to setWebhook."),
  url: z.string().default("https://api.telegram.org"),
});

type Settings = z.infer<typeof settings>;
type Address = { chatId: number };

const updateSchema = z.object({
  update_id: z.int(),
  message: z.object({
    date: z.int(),
    chat: z.object({ id: z.int(), type: z.string(), username: z.string().optional() }),
    text: z.string().optional(),
    caption: z.string().optional(),
  }),
});

const urlOf = ({ url, token }: Settings, method: string): string => `${url}/bot${token}/${method}`;

/** Hashes are compared, so that the time which that takes says nothing about the secret. */
async function hashOf(text: string): Promise<string> {
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return new Uint8Array(hash).join();
}

export const telegram = channel<Settings, Address>({
  settings,
  maxTextLength: 4096,

  async receive(request, { settings }) {
    const given = request.headers.get("x-telegram-bot-api-secret-token") ?? "";
    if ((await hashOf(given)) !== (await hashOf(settings.secret))) return undefined;
    const update = updateSchema.safeParse(await request.json()).data;
    // In a group, one member could approve what another had asked for.
    if (update?.message.chat.type !== "private") return [];
    const { chat, date, text, caption } = update.message;
    const event: ChannelEvent<Address> = {
      type: "message",
      id: String(update.update_id),
      thread: String(chat.id),
      address: { chatId: chat.id },
      contact: chat.username && `@${chat.username}`,
      text: text ?? caption ?? "",
      // This example fetches no files. One that has no `data` is only named to the agent.
      files: text === undefined ? [{ name: "attachment", type: "" }] : [],
      sentAt: date * 1000,
    };
    return [event];
  },

  // No `parse_mode` is sent, so a model's words stay text.
  async deliver(part, { chatId }, { settings, request }) {
    if (part.type !== "message") return;
    const send = async (method: string, field: string, value: string | File): Promise<void> => {
      const body = new FormData();
      body.set("chat_id", String(chatId));
      body.set(field, value);
      await request(urlOf(settings, method), { method: "POST", body });
    };
    if (part.text) await send("sendMessage", "text", part.text);
    for (const { name, type, data } of part.files)
      await send("sendDocument", "document", new File([data], name, { type }));
  },

  async check({ settings, request }) {
    const { result } = await (await request(urlOf(settings, "getMe"))).json<{
      result: { username: string };
    }>();
    return `The token is that of @${result.username}.`;
  },
});

export const telegramPlugin = plugin({ name: "telegram", channels: { telegram } });
