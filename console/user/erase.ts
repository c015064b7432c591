import { type Deleted, eraseFully } from "../../src/http/users/erasure.ts";
import { type Result, send, taskPath, userPath, withQuery } from "../api/client.ts";

export const erase = (id: string): Promise<Result<Deleted>> =>
  eraseFully({
    erase: () => send("DELETE", userPath(id)),
    waitFor: (taskId, wait) => send("GET", withQuery(taskPath(taskId), { wait })),
  });
