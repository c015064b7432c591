import { spawn } from "node:child_process";
import { once } from "node:events";

export const QUIET = {
  WRANGLER_SEND_METRICS: "false",
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
  WRANGLER_HIDE_BANNER: "true",
};

/** The real `wrangler dev`, in a process group of its own, which `kill` ends as a power cut would. */
export async function wranglerDev({ cwd = ".", args = [] } = {}) {
  const command = [
    "node_modules/wrangler/bin/wrangler.js",
    "dev",
    "--ip",
    "127.0.0.1",
    "--inspector-port",
    "0",
  ];
  const port = args.includes("--port") ? [] : ["--port", "0"];
  const child = spawn(process.execPath, [...command, ...port, ...args], {
    cwd,
    detached: true,
    env: { ...process.env, ...QUIET, NO_COLOR: "1", NODE_ENV: "" },
  });
  const exited = once(child, "exit");
  let said = "";
  const url = await new Promise((ready, fail) => {
    const listen = (text) => {
      said = (said + text).slice(-10_000);
      const found = /Ready on (\S+)\s/.exec(said);
      if (found) ready(found[1]);
    };
    child.stdout.on("data", listen);
    child.stderr.on("data", listen);
    exited.then(() => fail(new Error(`wrangler dev ended:\n${said}`)));
  });
  async function kill() {
    process.kill(-child.pid, "SIGKILL");
    await exited;
  }
  return { url, kill, output: () => said, [Symbol.asyncDispose]: kill };
}
