import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** This file is one folder down, both as source and within dist/. */
export const PACKAGE_ROOT: string = dirname(import.meta.dirname);

export const MANIFEST: {
  name: string;
  version: string;
  engines: { node: string };
  devDependencies: Record<string, string>;
} = JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8"));
