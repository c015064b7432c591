// Troika as an agent bot. A conversation is the bot's while it is `pending`, and staff's while it is `open`.

import { z } from "zod";
import type { ChannelContext, ChannelFile } from "../type.ts";
import { channel } from "../type.ts";
import { receiveWebhook } from "./webhook.ts";

const settings = z.strictObject({
  url: z.url({
    protocol: /^https?$/,
    error: "must be Chatwoot's address, such as https://chat.shop.example",
  }),
  token: z.string().min(1),
  secret: z.string().min(1),
});

export type ChatwootContext = ChannelContext<z.infer<typeof settings>>;
export type Conversation = { account: number; conversation: number };

export const chatwoot = channel<z.infer<typeof settings>, Conversation>({
  settings,
  isDesk: true,
  // Chatwoot takes far more, but passes a message on whole, and its SMS inboxes take only this much.
  maxTextLength: 1600,
  receive: receiveWebhook,

  async deliver(part, { account, conversation }, context) {
    const post = async (route: string, body: FormData | object): Promise<void> => {
      const isForm = body instanceof FormData;
      const headers = {
        ...authorisationOf(context),
        ...(!isForm && { "content-type": "application/json" }),
      };
      const url = apiOf(context, `accounts/${account}/conversations/${conversation}/${route}`);
      const response = await context.request(url, {
        method: "POST",
        headers,
        body: isForm ? body : JSON.stringify(body),
      });
      await response.body?.cancel();
    };
    if (part.type === "status")
      return post("toggle_status", { status: part.status === "staff" ? "open" : "pending" });
    const content = inert(part.text);
    if (part.type === "note")
      return post("messages", { content, message_type: "outgoing", private: true });
    return post(
      "messages",
      part.files.length > 0 ? formOf(content, part.files) : { content, message_type: "outgoing" },
    );
  },

  // A bot may read nothing that needs no conversation, but Chatwoot's refusal says whether it knows the token.
  async check(context) {
    const response = await context.fetch(apiOf(context, "profile"), {
      headers: authorisationOf(context),
    });
    const said = await response.text();
    if (/not authorized for bots/i.test(said))
      return "Chatwoot knows the token as a bot's. The secret is checked as each webhook comes.";
    if (response.status === 401)
      throw new Error(
        "Chatwoot does not know the token. Set token to the agent bot's access token.",
      );
    if (response.ok && said.includes("access_token"))
      throw new Error(
        "The token is a person's, so replies would count as takeovers. Use the agent bot's.",
      );
    throw new Error(
      `The answer was ${response.status}, and not Chatwoot's. Set url to its address, with no path.`,
    );
  },
});

const apiOf = ({ settings: { url } }: ChatwootContext, path: string): string =>
  `${url.replace(/\/$/, "")}/api/v1/${path}`;

/** Chatwoot's own docs spell this with underscores, which nginx drops. */
const authorisationOf = ({ settings: { token } }: ChatwootContext): Record<string, string> => ({
  "api-access-token": token,
});

/**
 * Chatwoot runs a message as a Liquid template, so `{{agent.email}}` would be filled in, and a `mention://` link alerts a
 * person. A character that nobody sees keeps both as text.
 */
const inert = (text: string): string => text.replace(/\{(?=[{%])|mention:(?=\/\/)/g, "$&\u2060");

function formOf(content: string, files: ChannelFile[]): FormData {
  const form = new FormData();
  form.set("content", content);
  form.set("message_type", "outgoing");
  for (const { name, type, data } of files)
    form.append("attachments[]", new Blob([data], { type }), name);
  return form;
}
