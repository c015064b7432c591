import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Summary } from "../api/shapes.ts";
import { questionOf } from "../ask/decisions.ts";
import { TeamMark } from "../ask/team-mark.tsx";
import { leadingAskOf } from "../ask/teams.ts";
import { age, userName } from "../format.ts";
import { useMe } from "../hooks/use-me.ts";
import { Empty } from "../ui/states.tsx";
import { needOf } from "./needs.ts";
import { type Row, steadyRows } from "./steady.ts";
import { holderOf } from "./takeover.tsx";

interface Props {
  tasks: Summary[];
  chosen?: string;
  /** A row that leaves the list lingers, but one whose task has been deleted must not. */
  deleted?: string;
  linkTo(id: string): string;
  onMore?(): void;
}

export function DeskList({ tasks, chosen, deleted, linkTo, onMore }: Props): VNode {
  const [isPointedAt, setIsPointedAt] = useState(false);
  const rows = useRef<Row[]>([]);
  rows.current = steadyRows(rows.current, tasks, { isFrozen: isPointedAt, chosen }).filter(
    ({ task }) => task.id !== deleted,
  );
  if (rows.current.length === 0) {
    return (
      <Empty title="Nothing waits here">
        Hand-offs, approvals, questions, chats in which the agent could not go on, and those that
        staff have taken appear as they come.
      </Empty>
    );
  }
  return (
    <div
      class="desk-list"
      onPointerMove={() => setIsPointedAt(true)}
      onPointerLeave={() => setIsPointedAt(false)}
    >
      <ul aria-label="Conversations">
        {rows.current.map((row) => (
          <li key={row.task.id}>
            <DeskRow {...row} href={linkTo(row.task.id)} isChosen={row.task.id === chosen} />
          </li>
        ))}
      </ul>
      {onMore && (
        <button type="button" class="plain" onClick={onMore}>
          Show more
        </button>
      )}
    </div>
  );
}

function DeskRow({
  task,
  isGone,
  href,
  isChosen,
}: Row & { href: string; isChosen: boolean }): VNode {
  const me = useMe();
  const holder = holderOf(task, me);
  const ask = leadingAskOf(task, me);
  const since = isGone ? undefined : task.waitingSince;
  return (
    <a class="row desk-row" data-row href={href} aria-current={isChosen}>
      <b class="cut">
        <bdi>{task.contact ?? userName(task.user)}</bdi> {task.forkedFrom && <mark>fork</mark>}
      </b>
      <time class="quiet small end" title={since}>
        {since && age(since)}
      </time>
      <span class="gist">
        <span class="cut quiet">{ask?.kind === "approval" ? questionOf(ask) : task.title}</span>
        <TeamMark team={ask?.team} />
      </span>
      <span class="quiet small cut">
        With {holder ?? task.agent}
        {task.channel && `, by ${task.channel}`}
      </span>
      <span class="status" data-status={since ? "waiting" : "idle"}>
        {isGone ? "left this list" : (since && needOf(task, ask)) || "answered"}
      </span>
    </a>
  );
}
