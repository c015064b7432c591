import type { FunctionComponent } from "preact";
import type { PageProps } from "../shell/route.ts";
import { audit } from "./audit.tsx";
import { chat } from "./chat.tsx";
import { config } from "./config.tsx";
import { graphs } from "./graphs.tsx";
import { inbox } from "./inbox.tsx";
import { knowledge } from "./knowledge.tsx";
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

/** The order gives the menu and the number keys. */
export const PAGES: Page[] = [chat, inbox, tasks, graphs, stats, config, knowledge, users, audit];
