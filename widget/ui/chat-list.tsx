import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { Summary } from "../../src/api/task.ts";
import { timeOf } from "../history.ts";
import type { Session } from "../session.ts";
import type { Settings } from "../settings.ts";
import { fill } from "../strings.ts";
import { plainTextOf } from "./markdown.tsx";
import { ProblemView } from "./problem.tsx";
import { speakerOf, timeInWords } from "./words.ts";

interface Props {
  session: Session;
  onChoose(chat: string): void;
}

export function ChatList({ session, onChoose }: Props): VNode {
  const { widget } = session;
  const { history, settings } = widget;
  const { tasks, problem, unread } = history;
  const { strings } = settings;
  useEffect(() => void history.refresh(), []);

  return (
    <div class="scroller chats">
      {problem && <ProblemView problem={problem} session={session} />}
      {!problem && tasks?.length === 0 && <p class="notice">{strings.noChats}</p>}
      {tasks?.map((task) => (
        <button
          key={task.id}
          type="button"
          class={unread.includes(task) ? "marked" : undefined}
          aria-current={task.id === widget.chat?.id}
          onClick={() => onChoose(task.id)}
        >
          <bdi class="title">{task.title || strings.file}</bdi>
          <time class="meta">{timeInWords(timeOf(task), settings)}</time>
          <bdi class="gist">{gistOf(task, settings)}</bdi>
          {unread.includes(task) && <span class="unseen">{strings.newReply}</span>}
        </button>
      ))}
    </div>
  );
}

function gistOf({ lastMessage }: Summary, settings: Settings): string {
  if (!lastMessage) return "";
  const { author, text } = lastMessage;
  const words = author === "user" ? text : plainTextOf(text);
  const { said, file } = settings.strings;
  return fill(said, speakerOf(lastMessage, settings)) + (words || file);
}
