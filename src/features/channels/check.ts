import { ONLY_ENV } from "../../config/check.ts";
import type { Config } from "../../config/schema.ts";
import { parseShape } from "../../config/shape.ts";
import type { Deployment } from "../../durable/deployment.ts";
import { clock } from "../../durable/platform.ts";
import type { Checker } from "../../expr/checker.ts";
import { expressionsIn } from "../../expr/template.ts";
import type { Names } from "../../harness/check.ts";
import { checkUrl } from "../../harness/check.ts";
import type { Env } from "../../harness/run-context.ts";
import { SECRET_NAME } from "../../harness/secrets.ts";
import { watched } from "../../harness/transport.ts";
import { warnOfTypedKey } from "../../harness/warnings.ts";
import type { Finding } from "../../http/doctor/probes.ts";
import type { JsonObject, Result } from "../../util/json.ts";
import { error, messageOf, ok, toJson } from "../../util/json.ts";
import type { OpenChannel } from "./config.ts";
import { BUILT_IN_TYPES, openChannel, outsideOf, typesOf } from "./config.ts";
import type { ChannelType } from "./type.ts";

export function checkChannels(config: Config, names: Names, check: Checker): void {
  const types = typesOf(config);
  const taken = new Set(Object.keys(BUILT_IN_TYPES));
  for (const { name, channels = {} } of config.plugins) {
    for (const type of Object.keys(channels)) {
      if (taken.has(type))
        check
          .at("channels")
          .report(`the plugin "${name}" adds the type "${type}", which is already taken`);
      taken.add(type);
    }
  }
  const mailboxes = new Set<unknown>();
  for (const [name, { type, agent, ...written }] of Object.entries(config.channels)) {
    const here = check.at("channels", name);
    here.at("type").name("type of channel", type, new Set(Object.keys(types)));
    here.at("agent").name("agent", agent, new Set([...names.agents, ...names.graphs]));
    const known = types[type];
    if (known) checkSettings(toJson(written) as JsonObject, known, config, here);

    const entrance = config.agents[agent] ?? config.graphs[agent];
    const takesVisitors = entrance?.visitors && config.visitors;
    if (entrance && !takesVisitors && (type === "email" || !entrance.public)) {
      here
        .at("agent")
        .report(
          `a sender whom the channel has not verified is a visitor, so set visitors in the config and on "${agent}"`,
        );
    }
    if (written.notify && !config.publicUrl)
      here.at("notify").report("needs publicUrl, for the link by which an address is confirmed");
    if (type !== "email") continue;
    const mailbox = String(written.from).toLowerCase();
    if (mailboxes.has(mailbox)) here.at("from").report("another channel has this address");
    mailboxes.add(mailbox);
  }
}

/** A value that comes from `env` is checked as the channel is used, and by the doctor. */
function checkSettings(
  written: JsonObject,
  type: ChannelType,
  config: Config,
  check: Checker,
): void {
  const parsed = parseShape(type.settings, written);
  for (const { path, message } of "value" in parsed ? [] : parsed.issues) {
    const isTemplate = expressionsIn(written[path] ?? null).length > 0;
    if (!isTemplate || message.startsWith("unknown")) check.at(path).report(message);
  }
  for (const [key, value] of Object.entries(written)) {
    if (key === "url" && typeof value === "string")
      checkUrl(value, config, check.at(key), ONLY_ENV);
    else check.at(key).template(value, ONLY_ENV);
    if (SECRET_NAME.test(key)) warnOfTypedKey(value, check.at(key));
  }
}

export async function probeChannels(
  config: Config,
  env: Env,
  deployment: Deployment,
  timeoutSeconds: number,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const name of Object.keys(config.channels)) {
    const began = clock.now();
    const opened = openChannel(name, config, outsideOf(env, deployment));
    const found = opened.ok ? await probe(opened.value, timeoutSeconds) : opened;
    findings.push({
      subject: `channels.${name}`,
      check: "its settings",
      ok: found.ok,
      durationMs: clock.now() - began,
      detail: found.ok ? found.value : found.message,
      advice: opened.ok
        ? undefined
        : "Set each of its variables in .dev.vars, or as a secret of the Worker.",
    });
  }
  return findings;
}

const probe = (
  { type, context, withoutSecrets }: OpenChannel,
  timeoutSeconds: number,
): Promise<Result<string>> =>
  watched(
    { clock },
    timeoutSeconds,
    async () => (await type.check?.(context)) ?? "They are set.",
  ).then(
    (detail) => ok(withoutSecrets(detail)),
    (thrown) => error(withoutSecrets(messageOf(thrown))),
  );
