import { randomBytes } from "node:crypto";
import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { Command } from "commander";
import { LATEST_RELEASE } from "../../src/config/upgrade-steps.ts";
import { isObject, type Json, type JsonObject } from "../../src/util/json.ts";
import { readYaml } from "../files.ts";
import { fail, print } from "../output.ts";
import { MANIFEST, PACKAGE_ROOT } from "../package.ts";

const TEMPLATE = join(PACKAGE_ROOT, "cli/template");
const IGNORED = ["node_modules/", ".wrangler/", ".dev.vars", "tenants/*.env", ".wrangler.*.json"];

export function addCommand(program: Command): void {
  program
    .command("init")
    .description("write a small working project into the current folder, overwriting nothing")
    .action(init);
}

function init(): void {
  // A Worker's name is part of a host name, and a tenant's name is added to it.
  const name =
    basename(resolve())
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.slice(0, 3)
      .join("-") ?? "agents";
  const manifest = completed(name);
  const ownWorker = ["wrangler.toml", "wrangler.json", "wrangler.jsonc"].find((file) =>
    existsSync(file),
  );
  const key = randomBytes(24).toString("hex");

  for (const template of readdirSync(TEMPLATE)) {
    const file = template.replace(/^_/, ".").replace(/\.txt$/, "");
    const present = file === "wrangler.toml" ? ownWorker : existsSync(file) && file;
    const text = readFileSync(join(TEMPLATE, template), "utf8")
      .replace("{name}", name)
      .replace("{key}", key);
    if (!present)
      writeFileSync(file, text, { flag: "wx", mode: text.includes(key) ? 0o600 : 0o666 });
    print(
      present ? `kept   ${present}. Compare it with ${join(TEMPLATE, template)}` : `wrote  ${file}`,
    );
  }
  writeFileSync("package.json", manifest);
  ignoreSecrets();
  if (ownWorker)
    print(
      `\nYour own ${ownWorker} says what is served. Give it the main file, the rule and the bindings of the template.`,
    );
  print("\nNext: npm install, then npm test and npx wrangler dev");
}

/** The text of package.json, with all that it has, and the packages and the test script that it lacks. */
function completed(name: string): string {
  const found = existsSync("package.json") ? readYaml("package.json") : undefined;
  const own: Json = found?.value ?? { name, private: true, type: "module" };
  if (!isObject(own)) return fail("package.json must hold an object.");
  const listed = (section: string): JsonObject => (isObject(own[section]) ? own[section] : {});
  const add = (
    section: string,
    wanted: string,
    version = MANIFEST.devDependencies[wanted] ?? "*",
  ): void => {
    if (wanted in listed("dependencies") || wanted in listed("devDependencies")) return;
    own[section] = { ...listed(section), [wanted]: version };
  };
  add("dependencies", MANIFEST.name, `file:${PACKAGE_ROOT}`);
  for (const tool of ["@cloudflare/workers-types", "typescript", "vitest", "wrangler"])
    add("devDependencies", tool);
  // `npm init` writes a test script that only says that there is none.
  const { test = "no test specified" } = listed("scripts");
  if (String(test).includes("no test specified"))
    own.scripts = { ...listed("scripts"), test: "vitest run" };
  // A config that this release writes needs no upgrade steps. One that was here already may.
  if (!existsSync("troika.yaml")) own.troika ??= { upgradedTo: LATEST_RELEASE };
  const indent = /^[ \t]+(?=")/m.exec(found?.text ?? "")?.[0] ?? 2;
  return `${JSON.stringify(own, null, indent)}\n`;
}

function ignoreSecrets(): void {
  const text = existsSync(".gitignore") ? readFileSync(".gitignore", "utf8") : "";
  const lacking = IGNORED.filter((line) => !text.split(/\r?\n/).includes(line));
  appendFileSync(
    ".gitignore",
    (/[^\n]$/.test(text) ? "\n" : "") + lacking.map((line) => `${line}\n`).join(""),
  );
}
