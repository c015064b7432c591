import { readFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { type BuildFailure, build, type Message, type Plugin } from "esbuild";
import { Configs } from "../src/config/configs.ts";
import { extensionsOf } from "../src/config/extensions.ts";
import type { Options } from "../src/durable/deployment.ts";
import { FEATURES } from "../src/features/index.ts";
import { type JsonObject, messageOf, toJson } from "../src/util/json.ts";
import type { YamlFile } from "./files.ts";
import { fail } from "./output.ts";

/** A Worker, as its folder has it. */
export interface Project {
  root: string;
  /** Wrangler's config, as it is written. */
  wrangler: JsonObject;
  wranglerFile: string;
  /** Knows the tools, node types and evaluators that the Worker's code brings. */
  configs: Configs;
  /** The file that the Worker takes its config from, and the name by which it imports it. */
  config?: { file: string; specifier: string };
  /** The config, if the Worker gives it as an object. It has no text in which to place an issue. */
  inlineConfig?: YamlFile;
  /** The Durable Object classes that wrangler's config binds, and that the Worker does not export. */
  missingClasses: string[];
}

/** The project that wrangler finds from the current folder, if there is one. */
export async function findProject(): Promise<Project | undefined> {
  const { experimental_readRawConfig: readRawConfig } = await import("wrangler");
  try {
    const { rawConfig, configPath } = readRawConfig({});
    if (!configPath || !rawConfig.main) return undefined;
    const root = dirname(resolve(configPath));
    const imported = new Map<unknown, Project["config"]>();
    const main = resolve(root, rawConfig.main);
    const { options, exports } = await load(main, imported);
    const configs = new Configs(extensionsOf(FEATURES, options));
    return {
      root,
      wrangler: rawConfig as JsonObject,
      wranglerFile: relative(".", configPath),
      configs,
      config: imported.get(options.config),
      inlineConfig:
        typeof options.config === "object"
          ? { file: relative(".", main), text: "", value: toJson(options.config) }
          : undefined,
      missingClasses: (rawConfig.durable_objects?.bindings ?? []).flatMap(
        ({ class_name, script_name }) =>
          script_name || exports.includes(class_name) ? [] : class_name,
      ),
    };
  } catch (thrown) {
    return fail(`The Worker cannot be loaded: ${causeOf(thrown)}`);
  }
}

/** Esbuild and wrangler both say where a fault is, beside their messages. */
function causeOf(thrown: unknown): string {
  const { location, text } = (thrown as BuildFailure).errors?.[0] ?? (thrown as Partial<Message>);
  if (text?.includes('"troika-agents"')) return "troika-agents is not installed. Run npm install.";
  const place =
    location && !location.file.includes("node_modules")
      ? `${location.file}:${location.line}: `
      : "";
  return place + (text ?? messageOf(thrown));
}

/** Runs the Worker's code in Node, as far as its call to `troika`. */
async function load(
  main: string,
  imported: Map<unknown, Project["config"]>,
): Promise<{ options: Options; exports: string[] }> {
  const { outputFiles, metafile } = await build({
    entryPoints: [main],
    absWorkingDir: process.cwd(),
    bundle: true,
    write: false,
    metafile: true,
    platform: "node",
    format: "esm",
    logLevel: "silent",
    drop: ["console"],
    banner: {
      js: `const require = process.getBuiltinModule("module").createRequire(${JSON.stringify(main)});`,
    },
    loader: { ".txt": "text", ".html": "text", ".sql": "text", ".md": "text", ".bin": "binary" },
    plugins: [standIns(dirname(main)), yamlAsText(imported)],
  });
  const code = Buffer.from(outputFiles[0]?.contents ?? []).toString("base64");
  const thrown = await import(`data:text/javascript;base64,${code}`).then(
    () => new Error(`${main} does not call troika().`),
    (caught) => caught,
  );
  if (!thrown.options) throw thrown;
  const exports = Object.values(metafile.outputs).flatMap((output) => output.exports);
  return { options: thrown.options, exports };
}

const CLOUDFLARE = `module.exports = { env: {}, DurableObject: class {}, WorkerEntrypoint: class {}, WorkflowEntrypoint: class {}, RpcTarget: class {} };`;

const standIns = (resolveDir: string): Plugin => ({
  name: "stand-ins",
  setup({ onResolve, onLoad, resolve: find }) {
    const namespace = "stand-in";
    onResolve({ filter: /^(troika-agents$|cloudflare:)/, namespace: "file" }, ({ path }) => ({
      path,
      namespace,
    }));
    onResolve({ filter: /^file:/, namespace }, () => ({ external: true }));
    onLoad({ filter: /./, namespace }, async ({ path: name }) => {
      if (name !== "troika-agents") return { contents: CLOUDFLARE };
      const { path, errors } = await find(name, { resolveDir, kind: "import-statement" });
      return errors.length > 0 ? { errors } : { contents: await standInFor(path) };
    });
  },
});

/**
 * Troika runs in Node as it is, and bundling it would take longer than all the rest. Its exports are
 * listed, so that esbuild still finds a misspelt import.
 */
async function standInFor(file: string): Promise<string> {
  const { href } = pathToFileURL(file);
  const names = Object.keys(await import(href)).filter((name) => name !== "troika");
  return `export { ${names.join(", ")} } from ${JSON.stringify(href)};
    export function troika(options = {}) { throw { options }; }`;
}

/** Notes where each text came from. */
const yamlAsText = (imported: Map<unknown, Project["config"]>): Plugin => ({
  name: "yaml",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /\.ya?ml$/ }, ({ path, resolveDir }) => ({
      path: resolve(resolveDir, path),
      pluginData: path,
    }));
    onLoad({ filter: /\.ya?ml$/ }, ({ path, pluginData: specifier }) => {
      const text = readFileSync(path, "utf8");
      imported.set(text, { file: relative(".", path), specifier });
      return { contents: `export default ${JSON.stringify(text)};` };
    });
  },
});
