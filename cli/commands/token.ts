import { type Command, Option } from "commander";
import { suggest } from "../../src/expr/checker.ts";
import type { JsonObject } from "../../src/util/json.ts";
import { type Client, type Connection, connect, withConnection } from "../client.ts";
import { jsonObject, positiveInteger, repeated } from "../options.ts";
import { note, orFail, print, printJson } from "../output.ts";

interface Options extends Connection {
  role: string;
  permission?: string[];
  team?: string[];
  claims?: JsonObject;
  ttl: number;
  json?: boolean;
}

export function addCommand(program: Command): void {
  withConnection(program.command("token"))
    .description("mint a token, with the admin key")
    .argument("<user>", "whose token it is")
    .addOption(new Option("--role <role>", "its role").choices(["user", "staff"]).default("user"))
    .option("--permission <name>", "a permission that it holds; may be repeated", repeated)
    .option("--team <name>", "a team that this member of staff is in; may be repeated", repeated)
    .option("--claims <json>", "what expressions see as user.claims", jsonObject)
    .option("--ttl <seconds>", "how long it lasts", positiveInteger, 3600)
    .option("--json", "print the token and its expiry as JSON")
    .action(token);
}

async function token(user: string, options: Options): Promise<void> {
  const { role, permission: permissions, claims, ttl: ttlSeconds } = options;
  const body = { user, role, teams: options.team, permissions, claims, ttlSeconds };
  const client = connect(options);
  const minted = orFail(await client.request<{ token: string }>("POST", "tokens", { body }));
  if (options.json) printJson(minted);
  else print(minted.token);
  if (options.team) await warnOfUnknownTeams(options.team, client);
}

/** A token may name a team that is yet to be deployed, so a misspelt one would show only when an approval is refused. */
async function warnOfUnknownTeams(teams: string[], client: Client): Promise<void> {
  const live = await client.request<{ config: { desk?: { teams?: JsonObject } } }>("GET", "config");
  if (!live.ok) return;
  const known = Object.keys(live.value.config.desk?.teams ?? {});
  for (const team of teams.filter((each) => !known.includes(each)))
    note(`warning: no team in desk.teams "${team}".${suggest(team, known)}`);
}
