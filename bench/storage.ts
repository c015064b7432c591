// What 200 rounds store and write, and what LangGraph stores for the same.
import { mkdtempDisposableSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { langGraph } from "./peers.ts";
import { configFor, provider } from "./provider.ts";
import { workerd } from "./workerd.ts";

const ROUNDS = 200;

export default async function storage() {
  await using model = await provider();
  await using worker = await workerd({ METERED: true });
  using folder = mkdtempDisposableSync(join(tmpdir(), "troika-"));
  await worker.configure(configFor(model));
  await worker.rest(await worker.run("clerk", `rounds=${ROUNDS}`));
  const { Task } = await worker.ok("GET", "/meters");
  const { requestBytes } = await model.stats();
  await langGraph(model, folder.path)(`rounds=${ROUNDS}`);
  const peerBytes = statSync(join(folder.path, "checkpoints.db")).size;

  const times = (bytes) =>
    `${Math.round(bytes / 1000)} kB, ${(bytes / requestBytes).toFixed(2)} times the conversation`;
  console.log(
    `Troika: ${times(Task.bytes)}, in ${(Task.rowsWritten / ROUNDS).toFixed(2)} rows a round`,
  );
  console.log(`LangGraph: ${times(peerBytes)}`);
}
