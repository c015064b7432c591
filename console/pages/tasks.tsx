import { TaskList } from "../task/task-list.tsx";
import { TaskView } from "../task/task-view.tsx";
import type { Page } from "./index.ts";

export const tasks: Page = {
  name: "tasks",
  title: "Tasks",
  View: ({ id, query }) =>
    id ? <TaskView key={id} id={id} query={query} /> : <TaskList query={query} />,
};
