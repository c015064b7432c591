// This is the client's side of an erasure. The command line and the console both run it, so it imports
// nothing of the Worker's.

import { ok, type Result } from "../../util/json.ts";

/** The answer to a request that deletes a user's tasks. */
export interface Deleted {
  deleted: number;
  unsettled: string[];
  more: boolean;
}

export interface ErasureClient {
  /** Sends `DELETE /v1/users/{id}` once. */
  erase(): Promise<Result<Deleted>>;
  /** Returns once the task is neither queued nor running, or after that long. */
  waitFor(taskId: string, seconds: number): Promise<unknown>;
}

/** Undos usually take moments. A task that is still at work after this long is reported as unsettled. */
const WAIT_SECONDS = 30;

/** Erases a user, and asks again for as long as that gets further. What stays then needs a person. */
export async function eraseFully(client: ErasureClient): Promise<Result<Deleted>> {
  let deleted = 0;
  let stayed = Infinity;
  for (;;) {
    const answer = await client.erase();
    if (!answer.ok) return answer;
    const { unsettled, more } = answer.value;
    deleted += answer.value.deleted;
    if (more) continue;
    if (unsettled.length === 0 || unsettled.length >= stayed) {
      return ok({ deleted, unsettled, more });
    }
    stayed = unsettled.length;
    await waitForAll(unsettled, client);
  }
}

async function waitForAll(taskIds: string[], client: ErasureClient): Promise<void> {
  const until = Date.now() + WAIT_SECONDS * 1000;
  for (const taskId of taskIds) {
    const seconds = Math.ceil((until - Date.now()) / 1000);
    if (seconds > 0) await client.waitFor(taskId, seconds);
  }
}
