import type { Feature } from "../../run/feature.ts";
import { idOfMessage } from "../../task/views/messages.ts";
import { rate } from "./rate.ts";
import { ratingRoutes } from "./routes.ts";
import { ratingsSink } from "./tally.ts";

declare module "../../task/commands/commands.ts" {
  interface Commands {
    rate: typeof rate;
  }
}

export const ratings: Feature = {
  name: "ratings",
  commands: { rate },
  routes: ratingRoutes,
  sinks: { ratings: ratingsSink },
  listed: ["message.rated"],
  initial: () => ({ ratings: {} }),

  fold(event, { state }) {
    if (event.type !== "message.rated") return;
    state.shared.ratings[event.messageSeq] = { rating: event.rating, comment: event.comment };
  },

  views: {
    task({ state }) {
      const all = Object.values(state.shared.ratings);
      const up = all.filter(({ rating }) => rating === "up").length;
      return { ratings: all.length > 0 ? { up, down: all.length - up } : undefined };
    },

    message({ seq }, { state, values }) {
      const { rating, comment } = state.shared.ratings[seq] ?? {};
      return { rating, comment: comment && values.read(comment) };
    },

    event(event, _viewer, { read }) {
      if (event.type !== "message.rated") return undefined;
      const { messageSeq, rating, comment } = event;
      return { messageId: idOfMessage(messageSeq), rating, comment: comment && read(comment) };
    },
  },
};
