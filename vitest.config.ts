import { defineConfig } from "vitest/config";

/** These need a browser, the package registry or a real model, so `npm test` leaves them out. */
const APART = ["browser", "package", "live"];

export default defineConfig({
  test: {
    isolate: false,
    testTimeout: 60_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 20_000 } },
    execArgv: ["--disable-warning=ExperimentalWarning"],
    projects: [
      {
        extends: true,
        test: {
          name: "main",
          // Node runs the TypeScript itself, which is faster than through Vite's module runner.
          experimental: { viteModuleRunner: false },
          include: ["test/**/*.test.ts"],
          exclude: APART.map((name) => `test/${name}/**`),
        },
      },
      ...APART.map((name) => ({
        extends: true as const,
        test: { name, include: [`test/${name}/*.test.ts`], testTimeout: 600_000 },
      })),
    ],
  },
});
