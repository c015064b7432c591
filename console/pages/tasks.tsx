import { TaskList } from "../task/task-list.tsx";
import { TaskContext } from "../task/task-view.tsx";
import type { Page } from "./index.ts";

export const tasks: Page = {
  name: "tasks",
  title: "Tasks",
  View: ({ id, query }) =>
    id ? <TaskContext key={id} id={id} tab={query.tab} /> : <TaskList query={query} />,
};
