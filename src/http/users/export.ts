import { Buffer } from "node:buffer";
import { retrying, taskOf } from "../../durable/stubs.ts";
import type { Env } from "../../harness/run-context.ts";
import { type Caller, isRefusal } from "../../task/access.ts";
import type { ApiRequest } from "../api.ts";
import { streamFrom } from "../tasks.ts";
import { taskIdsOf } from "./tasks.ts";

/**
 * All that a user can see of what is kept about them, as JSON Lines. It is read as that user, whoever asks,
 * so it can be handed to them. The last line shows that it is whole.
 */
export function exportOf(request: ApiRequest, id: string): ReadableStream<Uint8Array> {
  const records = recordsOf(request, { id, role: "user", permissions: [], claims: {} });
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await records.next();
      if (done) controller.close();
      else controller.enqueue(Buffer.from(`${JSON.stringify(value)}\n`));
    },
  });
}

async function* recordsOf({ env, deployment }: ApiRequest, user: Caller): AsyncGenerator<object> {
  yield { record: "user", id: user.id };
  for (const feature of deployment.features)
    yield* (await feature.exportUser?.(env, user.id)) ?? [];
  for await (const taskId of taskIdsOf(env, user.id)) yield* conversationOf(env, user, taskId);
  yield { record: "end" };
}

async function* conversationOf(env: Env, caller: Caller, taskId: string): AsyncGenerator<object> {
  const task = await retrying(() => taskOf(env, taskId).get(caller));
  if (isRefusal(task)) return;
  const { agent, title, metadata, channel, contact, notify, createdAt } = task;
  yield {
    record: "task",
    id: taskId,
    agent,
    title,
    metadata,
    channel,
    contact: contact ?? notify?.email,
    createdAt,
  };

  const exported = new Set<string>();
  let before: string | undefined;
  do {
    const page = await retrying(() =>
      taskOf(env, taskId).query("messages", caller, { before, replaced: true }),
    );
    if (isRefusal(page)) return;
    for (const message of page.messages) yield { record: "message", taskId, ...message };
    for (const file of page.messages.flatMap(({ files }) => files ?? [])) {
      if (exported.has(file.id)) continue;
      exported.add(file.id);
      const content = await streamFrom(taskOf(env, taskId), { caller, fileId: file.id });
      yield {
        record: "file",
        taskId,
        ...file,
        data: Buffer.from(await content.arrayBuffer()).toString("base64"),
      };
    }
    before = page.more ? page.messages[0]?.id : undefined;
  } while (before);
}
