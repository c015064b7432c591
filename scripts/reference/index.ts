// Usage: npm run docs. Writes the pages of the reference that come from the schemas.

import { writeFileSync } from "node:fs";
import { configKeysPage } from "./config-keys.ts";
import { routesPage } from "./routes.ts";

export const GENERATED = {
  "docs/reference/config-keys.md": configKeysPage,
  "docs/reference/routes.md": routesPage,
};

if (import.meta.main) {
  for (const [path, make] of Object.entries(GENERATED)) writeFileSync(path, make());
}
