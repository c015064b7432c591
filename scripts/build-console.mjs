// Bundles console/ and widget/ into dist/console.js, which the Worker imports as `#console`. It runs on Node 20.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = join(dirname(fileURLToPath(import.meta.url)), "..");
const target = join(root, "dist/console.js");

async function bundle(entry, options = {}) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
    ...options,
  });
  return outputFiles[0].text;
}

/** The widget carries its styles as text, which it gives to its shadow root. */
const cssAsText = {
  name: "css-as-text",
  setup(builder) {
    builder.onLoad({ filter: /\.css$/ }, async ({ path }) => ({
      contents: await bundle(path),
      loader: "text",
    }));
  },
};

const assets = {
  page: readFileSync(join(root, "console/index.html"), "utf8"),
  icon: readFileSync(join(root, "console/icon.svg"), "utf8"),
  script: await bundle("console/main.tsx"),
  style: await bundle("console/styles/index.css"),
  widget: await bundle("widget/main.tsx", { format: "iife", plugins: [cssAsText] }),
  widgetMarkdown: await bundle("widget/markdown/parse.ts"),
};
const built = Object.entries(assets)
  .map(([name, text]) => {
    const etag = `"${createHash("sha256").update(text).digest("hex").slice(0, 20)}"`;
    return `export const ${name} = ${JSON.stringify({ text, etag })};\n`;
  })
  .join("");

// Several Workers may build at once, and none of them may read half a file.
if (!existsSync(target) || readFileSync(target, "utf8") !== built) {
  const draft = `${target}.${process.pid}`;
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(draft, built);
  renameSync(draft, target);
}
