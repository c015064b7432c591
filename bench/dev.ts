// A round under `wrangler dev`, with and without its local tracing, beside one in workerd alone.
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { wranglerDev } from "../test/support/dev.ts";
import { client } from "../test/support/server.ts";
import { configFor, provider } from "./provider.ts";
import { medians } from "./timing.ts";
import { workerd } from "./workerd.ts";

const ROUNDS = 20;

export default async function dev() {
  await using model = await provider();
  await using alone = await workerd();
  using storage = mkdtempDisposableSync(join(tmpdir(), "troika-"));
  const serve = (tracing) => {
    process.env.X_LOCAL_OBSERVABILITY = tracing;
    const settings = ["--var", "TROIKA_ADMIN_KEY:key", "--env-file", "/dev/null"];
    return wranglerDev({ args: ["--persist-to", join(storage.path, tracing), ...settings] });
  };
  await using traced = await serve("true");
  await using untraced = await serve("false");
  const servers = {
    alone,
    traced: client(traced.url, "key"),
    untraced: client(untraced.url, "key"),
  };
  const entrants = {};
  for (const [name, server] of Object.entries(servers)) {
    await server.configure(configFor(model));
    entrants[name] = () => server.run("clerk", `rounds=${ROUNDS}`);
  }
  const taken = await medians(entrants, 21);
  const over = (name) => (taken[name] / taken.alone).toFixed(2);
  console.log(
    `A round takes ${over("traced")} times as long under wrangler dev, and ${over("untraced")} times with its tracing off`,
  );
}
