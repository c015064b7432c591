import type { z } from "zod";
import { named } from "../../expr/checker.ts";
import type { SharedState } from "../../harness/run-context.ts";
import type { Feature } from "../../run/feature.ts";
import { isStaff } from "../../task/access.ts";
import { HEX_DIGITS } from "../../util/text.ts";
import { Allowances } from "./allowance.ts";
import { checkChannels, probeChannels } from "./check.ts";
import { entrySchema, notifierOf } from "./config.ts";
import { handToDesk } from "./desk.ts";
import { receiveMail } from "./email/receive.ts";
import { takeMailAsNote, threadOfToken } from "./email/thread.ts";
import { followLink, requestNotify, subscriptionOf } from "./notify.ts";
import { linkRoutes, notifyRoutes } from "./notify-routes.ts";
import { webhookRoutes } from "./receive.ts";
import { channelSink } from "./sink.ts";
import { foldChannels } from "./state.ts";
import { takeArrival } from "./take.ts";

const topKeys = {
  channels: named(entrySchema)
    .prefault({})
    .describe("Where customers write, beside the widget and the API."),
};
type Keys = typeof topKeys;

declare module "../../config/hooks.ts" {
  interface TopKeys extends Keys {}
}

declare module "../../config/define.ts" {
  interface WrittenSections<Model extends string> {
    channels?: z.input<Keys["channels"]>;
  }
}

const commands = { takeArrival, takeMailAsNote, requestNotify, followLink };
const queries = { threadOfToken, subscriptionOf };
type OwnCommands = typeof commands;
type OwnQueries = typeof queries;

declare module "../../task/commands/commands.ts" {
  interface Commands extends OwnCommands {}
}

declare module "../../task/views/queries.ts" {
  interface Queries extends OwnQueries {}
}

export const channels: Feature = {
  name: "channels",
  keys: { top: topKeys },
  checkConfig: checkChannels,
  probe: probeChannels,
  routes: notifyRoutes,
  openRoutes(app) {
    webhookRoutes(app);
    linkRoutes(app);
  },
  email: receiveMail,
  commands,
  queries,
  fold: foldChannels,
  react: handToDesk,
  sinks: { channel: channelSink },
  services: { allowance: Allowances },
  storesInServices: { allowance: { ids: () => [...HEX_DIGITS], copied: ["sent"] } },
  isResolved: ({ thread }) => thread?.status === "closed",
  needsStaffSince: ({ channelAlerts }) => channelAlerts?.[0]?.at,
  listed: ["message.undelivered", "message.delivered", "notify.confirmed", "notify.stopped"],

  views: {
    task({ state: { shared }, config }, viewer) {
      const { thread, notify, channelAlerts = [] } = shared;
      const contact = thread?.contact ?? (notify?.isConfirmed ? notify.contact : undefined);
      const about = { channel: thread?.name, contact };
      if (isStaff(viewer))
        return {
          ...about,
          undelivered: channelAlerts
            .map(({ seq }) => whyUndelivered(seq, shared))
            .findLast(Boolean),
        };
      const mayNotify = notify ?? (!thread && notifierOf(config));
      return {
        ...about,
        notify: mayNotify
          ? { email: notify?.contact, isConfirmed: Boolean(notify?.isConfirmed) }
          : undefined,
      };
    },
    message: ({ seq, message: { original } }, { state, values }, viewer) => ({
      original: original && values.read(original),
      undelivered: isStaff(viewer) ? whyUndelivered(seq, state.shared) : undefined,
    }),
    // These change what the widget offers, so it must hear of them.
    event: ({ type }, viewer) => (type.startsWith("notify.") && !isStaff(viewer) ? {} : undefined),
  },
};

function whyUndelivered(seq: number, { undelivered }: SharedState): string | undefined {
  const found = undelivered?.[seq];
  return found && (found.isFinal ? found.reason : `${found.reason} It is still being tried.`);
}
