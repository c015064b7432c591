import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // These need a browser, which `npm run test:browser` is for.
    exclude: ["test/browser/**"],
    isolate: false,
    testTimeout: 60_000,
    hookTimeout: 120_000,
    execArgv: ["--disable-warning=ExperimentalWarning"],
  },
});
