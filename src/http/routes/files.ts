import { required } from "../../util/assert.ts";
import { type App, route } from "../api.ts";
import { streamFrom, taskIn } from "../tasks.ts";

export function fileRoutes(app: App): void {
  route(app, {
    on: "GET /v1/tasks/{id}/files/{fileId}",
    summary: "Gets a file of one of the task's messages, as an attachment",
    async handle(request) {
      const { c, caller, params } = request;
      const file = await streamFrom(taskIn(request), {
        caller,
        fileId: required(params.fileId, "the file's id"),
      });
      return c.newResponse(file.body, file);
    },
  });
}
