// A frontend's side of the three chat protocols.

import type { Customer } from "./people.ts";
import type { Simulation } from "./simulation.ts";

export interface Said {
  id: string;
  text: string;
  context?: object;
  file?: { name: string; type: string; data: string };
}

export interface Chat {
  id: string;
  agent: string;
  protocol: keyof typeof PROTOCOLS;
  /** These are the customer's messages, as their frontend has them now. */
  history: Said[];
}

/** An `attempt` is new for each message, edit and regenerate, and the same when a request is sent again. */
type Sending = { attempt: string; kind: "send" | "edit" | "regenerate" };

const dataUrlOf = ({ type, data }) => `data:${type};base64,${data}`;

export const PROTOCOLS = {
  "AI SDK"({ id, agent, history }: Chat, { kind, attempt }: Sending) {
    const { id: messageId, text, file, context } = history.at(-1);
    const parts = [{ type: "text", text }];
    if (file) {
      parts.push({ type: "file", filename: file.name, mediaType: file.type, url: dataUrlOf(file) });
    }
    const trigger = {
      send: {},
      edit: { messageId },
      regenerate: { trigger: "regenerate-message", messageId: attempt },
    };
    const messages = [{ id: messageId, role: "user", parts }];
    return { path: `/ai-sdk/${agent}`, body: { id, messages, context, ...trigger[kind] } };
  },

  "AG-UI"({ id, agent, history }: Chat, { attempt }: Sending) {
    const last = history.at(-1);
    const messages = [{ id: last.id, role: "user", content: last.text }];
    return { path: `/ag-ui/${agent}`, body: { threadId: id, runId: attempt, messages } };
  },

  OpenAI({ id, agent, history }: Chat, { attempt }: Sending) {
    const messages = history.map(({ text }) => ({ role: "user", content: text }));
    const headers = { "x-chat-id": id, "idempotency-key": attempt };
    return { path: "/chat/completions", body: { model: agent, messages, stream: true }, headers };
  },
};

/** Returns a function that sends the chat's last message, and that may be called again as a retry. */
export function chatRequest(
  sim: Simulation,
  customer: Customer,
  chat: Chat,
  kind: Sending["kind"],
) {
  const attempt = `attempt-${sim.nextNumber()}`;
  const { path, body, headers } = PROTOCOLS[chat.protocol](chat, { kind, attempt });
  return () => sim.api.post(customer, path, body, headers);
}
