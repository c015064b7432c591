import { ONLY_ENV } from "../../config/check.ts";
import type { Config } from "../../config/schema.ts";
import type { Variables } from "../../expr/checker.ts";
import { type Checker, suggest } from "../../expr/checker.ts";
import { unknownField } from "../../expr/fields.ts";
import type { Names } from "../../harness/check.ts";
import { checkUrl } from "../../harness/check.ts";
import { warnOfHeaders, warnOfTypedKey } from "../../harness/warnings.ts";
import type { WebhookEvent } from "./config.ts";
import { dataSchemaOf, WEBHOOK_EVENTS } from "./event-fields.ts";

const notAnEvent = (): string => "only type, timestamp and data are in scope here";

function eventVariables(events: WebhookEvent[]): Variables {
  const schema = dataSchemaOf(events);
  return {
    type: {
      problemsIn: ({ comparedWith }) =>
        comparedWith
          .filter((name) => !WEBHOOK_EVENTS.includes(name))
          .map((name) => `no event "${name}".${suggest(name, WEBHOOK_EVENTS)}`),
    },
    timestamp: true,
    data: {
      problemsIn({ steps }) {
        const unknown = unknownField(schema, steps);
        if (!unknown) return [];
        const hint = suggest(unknown.name, unknown.known);
        return [`none of this webhook's events has "data.${unknown.path}".${hint}`];
      },
    },
    user: notAnEvent,
    task: notAnEvent,
    now: notAnEvent,
  };
}

export function checkWebhook(
  webhook: Config["webhooks"][number],
  config: Config,
  names: Names,
  check: Checker,
): void {
  const { url, secret, events, when, body } = webhook;
  const variables = eventVariables(events);
  checkUrl(url, config, check.at("url"), { ...ONLY_ENV, ...variables });
  check.at("secret").template(secret, ONLY_ENV);
  warnOfTypedKey(secret, check.at("secret"));
  if (!secret && body === undefined)
    check.at("secret").report("is required, unless there is a body");
  check.at("headers").template(webhook.headers, { ...ONLY_ENV, ...names.inHeaders });
  warnOfHeaders(webhook.headers, check.at("headers"));
  check.at("when").expression(when, variables);
  check.at("body").template(body, variables);
}
