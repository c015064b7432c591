import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Summary } from "../../src/api/task.ts";
import { catching } from "../../src/util/json.ts";
import type { Answer } from "../client.ts";
import type { Widget } from "../widget.ts";

export function ChatList({
  widget,
  onChoose,
}: {
  widget: Widget;
  onChoose(task: Summary): void;
}): VNode {
  const { strings, language } = widget.settings;
  const [listed, setListed] = useState<Answer<{ tasks: Summary[] }>>();
  useEffect(() => void widget.earlierChats().then(setListed), []);
  const tasks = listed?.ok ? listed.value.tasks : [];
  // A page's `lang` may be no valid tag.
  const locale = catching(() => new Intl.Locale(language)).ok ? language : undefined;
  const { format } = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" });

  return (
    <div class="scroller chats">
      {listed && tasks.length === 0 && (
        <p class="notice">{listed.ok ? strings.noChats : strings.unreachable}</p>
      )}
      {tasks.map((task) => (
        <button
          key={task.id}
          type="button"
          aria-current={task.id === widget.chat?.id}
          onClick={() => onChoose(task)}
        >
          <bdi>{task.title}</bdi>
          <time>{format(new Date(task.updatedAt))}</time>
        </button>
      ))}
    </div>
  );
}
