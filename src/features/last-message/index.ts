import { contentOf, filesOf, type Message } from "../../conversation/message.ts";
import type { Feature } from "../../run/feature.ts";
import { idOfMessage } from "../../task/views/messages.ts";
import { clip } from "../../util/text.ts";
import { iso } from "../../util/time.ts";

declare module "../../harness/run-context.ts" {
  interface SharedState {
    lastMessage?: { seq: number; at: number; message: Message };
  }
}

/** This is enough for one line of a list. */
const PREVIEW_BYTES = 200;

export const lastMessage: Feature = {
  name: "lastMessage",

  fold({ message, seq, at }, { state }) {
    if (message && !message.note) state.shared.lastMessage = { seq, at, message };
  },

  views: {
    task({ state: { shared }, values }) {
      if (!shared.lastMessage) return {};
      const { seq, at, message } = shared.lastMessage;
      const { author, name } = message;
      const text = clip(
        contentOf(message, values) || (filesOf(message)[0]?.name ?? ""),
        PREVIEW_BYTES,
      );
      return { lastMessage: { id: idOfMessage(seq), author, name, at: iso(at), text } };
    },
  },
};
