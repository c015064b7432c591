import type { VNode } from "preact";
import { FileView } from "../../web/file-view.tsx";
import { Sources } from "../../web/sources.tsx";
import { fileOf } from "../api/client.ts";
import type { ShownMessage, Summary } from "../api/shapes.ts";
import { userName } from "../format.ts";
import { Fields } from "../ui/fields.tsx";
import { Value } from "../ui/value.tsx";

interface Props {
  message: ShownMessage;
  isQueued: boolean;
  task: Summary;
}

/** Anybody may have sent a mail that became a note, so it must not pass for a colleague's. */
const NOTE_STYLES = { staff: "note", agent: "note", user: "outsider" };

export function MessageView({ message, isQueued, task }: Props): VNode {
  const { role, author, note, content, at, files, cards, sources, rating, comment } = message;
  return (
    <div class={`entry ${role}`} data-author={note ? NOTE_STYLES[author] : author}>
      <bdi class="remark small" title={at}>
        {speakerOf(message, task)}
        {isQueued && " · queued"}
      </bdi>
      {cards?.map(({ tool, data }, index) => (
        <Fields key={index} label={`Card from ${tool}`} value={data} />
      ))}
      {files?.map((file) => (
        <FileView key={file.id} {...file} load={() => fileOf(task.id, file.id)} />
      ))}
      <bdi>{content}</bdi>
      {message.context !== undefined && (
        <details class="small">
          <summary>Sent by the page</summary>
          <Fields label="Context" value={message.context} />
        </details>
      )}
      {message.original && (
        <details class="small">
          <summary>The whole mail</summary>
          <Value value={message.original} />
        </details>
      )}
      {message.undelivered && <p class="danger small">Not delivered. {message.undelivered}</p>}
      {sources && <Sources sources={sources} label="Sources" />}
      {rating && (
        <p class="rating small" data-status={rating === "up" ? "done" : "failed"}>
          Rated {rating}
          {comment && `: ${comment}`}
        </p>
      )}
    </div>
  );
}

function speakerOf({ author, name, by, note }: ShownMessage, task: Summary): string {
  if (author === "staff") return `${name ?? by ?? "Staff"}, ${note ? "note for staff" : "staff"}`;
  if (author === "user" && note) return "From outside, and not read by the agent";
  return author === "user" ? userName(task.user) : task.agent;
}
