import type { FunctionComponent } from "preact";
import type { Me } from "../api/shapes.ts";
import type { PageProps } from "../shell/route.ts";
import { audit } from "./audit.tsx";
import { chat } from "./chat.tsx";
import { config } from "./config.tsx";
import { graphs } from "./graphs.tsx";
import { inbox } from "./inbox.tsx";
import { knowledge } from "./knowledge.tsx";
import { overview } from "./overview.tsx";
import { stats } from "./stats.tsx";
import { tasks } from "./tasks.tsx";
import { users } from "./users.tsx";

export interface Page {
  /** The first part of its address. */
  name: string;
  title: string;
  /** Only the admin has it in their menu. */
  isAdmin?: true;
  View: FunctionComponent<PageProps>;
}

/** The order gives the menu and the number keys, from 0. */
export const PAGES: Page[] = [
  overview,
  chat,
  inbox,
  tasks,
  graphs,
  stats,
  config,
  knowledge,
  users,
  audit,
];

/** People begin with how things stand. The admin key, which never expires, is usually a developer's, who wants to try an agent. */
export const homeOf = ({ role, expiresAt }: Me): Page =>
  role === "admin" && !expiresAt ? chat : overview;
