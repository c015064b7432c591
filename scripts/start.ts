// Serves the shop under `wrangler dev`, and says what to try. Arguments go on to wrangler.

import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { parseEnv, stripVTControlCharacters } from "node:util";
import { Client } from "../cli/client.ts";
import { noticesOf, sync } from "../cli/knowledge/sync.ts";
import { messageOf } from "../src/util/json.ts";

const VARS = ".dev.vars";
const ARTICLES = "examples/shop/help";
/** The log's line for a call that a provider refused, or for a turn that failed on its model. */
const MODEL_FAILED = /"httpStatus":\d|"reason":"model"/;

const written = existsSync(VARS) ? new TextDecoder().decode(readFileSync(VARS)) : "";
const vars = parseEnv(written);
if (!vars.TROIKA_ADMIN_KEY) {
  vars.TROIKA_ADMIN_KEY = randomBytes(24).toString("hex");
  const line = `${/[^\n]$/.test(written) ? "\n" : ""}TROIKA_ADMIN_KEY=${vars.TROIKA_ADMIN_KEY}\n`;
  appendFileSync(VARS, line, { mode: 0o600 });
}

const wrangler = spawn(
  process.execPath,
  ["node_modules/wrangler/bin/wrangler.js", "dev", ...process.argv.slice(2)],
  {
    stdio: ["inherit", "pipe", "inherit"],
    env: {
      CLOUDFLARE_CF_FETCH_ENABLED: "false",
      WRANGLER_HIDE_BANNER: "true",
      // Wrangler's own tracing slows every round, and the console shows the same and more.
      X_LOCAL_OBSERVABILITY: "false",
      ...process.env,
    },
  },
);
let address = "";
let hasAdvised = false;
wrangler.stdout.on("data", (text: Buffer) => {
  process.stdout.write(text);
  const url = /Ready on (\S+)/.exec(stripVTControlCharacters(String(text)))?.[1];
  if (url) {
    address = url;
    loadArticles(url).then(() => console.log(welcome(url)));
  }
  if (!hasAdvised && MODEL_FAILED.test(String(text))) {
    hasAdvised = true;
    console.log(`\nA call to the model failed. To see why, and what to change:

  npm run -s troika -- doctor --url ${address}
`);
  }
});
wrangler.on("exit", (code) => process.exit(code ?? 0));
for (const signal of ["SIGINT", "SIGTERM"] as const)
  process.on(signal, () => wrangler.kill(signal));

async function loadArticles(url: string): Promise<void> {
  const client = new Client(url, vars.TROIKA_ADMIN_KEY ?? "");
  try {
    const synced = await sync(client, "help", ARTICLES);
    for (const line of noticesOf(synced)) console.error(`${ARTICLES}/${line}`);
    if (synced.conflicts.length > 0) {
      console.error(`To replace those articles with their files:

  npm run -s troika -- knowledge sync help ${ARTICLES} --force --url ${url}`);
    }
  } catch (thrown) {
    console.error(`The help articles were not loaded. ${messageOf(thrown)}`);
  }
}

function welcome(url: string): string {
  const model = vars.MODEL_URL
    ? `The model is ${vars.MODEL_NAME}, from ${VARS}.`
    : "The model is a rule-based stand-in. docs/shop.md says how to switch to a real one.";
  return `
The shop is open. ${model}

Storefront: ${url}/
Console:    ${url}/console#key=${encodeURIComponent(vars.TROIKA_ADMIN_KEY ?? "")}
Admin key:  ${vars.TROIKA_ADMIN_KEY}

On the storefront, open the chat and ask: Can I return an item? Where is my order?
Then ask for a person, and answer in the console's Inbox.

Or send a ticket from another terminal:

  curl '${url}/v1/tasks?wait=30' \\
    -H 'Authorization: Bearer ${vars.TROIKA_ADMIN_KEY}' -H 'Troika-User: ann' \\
    -d '{"agent": "support", "input": "Where is my order A-1002?"}'

Or send the shop a mail. Wrangler then prints the files that hold the reply:

  printf 'From: ann@customer.example\\nMessage-ID: <1@customer.example>\\nSubject: Returns\\n\\nCan I return an item?' |
    curl --data-binary @- '${url}/cdn-cgi/handler/email?from=ann@customer.example&to=help@shop.example'
`;
}
