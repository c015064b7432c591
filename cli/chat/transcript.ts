import type { ShownAsk } from "../../src/api/ask.ts";
import type { LiveText, ShownEvent } from "../../src/api/event.ts";
import type { ShownMessage } from "../../src/api/message.ts";
import { textOfNotice } from "../../src/api/notices.ts";
import type { Summary } from "../../src/api/task.ts";
import type { Json } from "../../src/util/json.ts";
import { textOf } from "../../src/util/text.ts";
import { EXIT, note, print, write } from "../output.ts";

/** Prints a conversation as it happens. What its user would read goes to standard output. */
export class Transcript {
  /** What has been printed of the reply that streams. */
  #streamed = "";
  /** The turn's latest reply, which its output need not repeat. */
  #said: Json | undefined;
  /** How the task stood when it was last described, so that news which leaves it so repeats nothing. */
  #standing: string | undefined;
  /** The line that was last sent. An answer with staff's key comes back as a message of theirs. */
  #typed: string | undefined;
  #isTakenOver = false;

  showText(live: LiveText): void {
    this.#streamed = live.type === "text.delta" ? this.#streamed + live.text : "";
    write(live.type === "text.delta" ? live.text : " […]\n");
  }

  showEvent(event: ShownEvent): void {
    const { message } = event;
    if (message?.author === "staff" && message.content !== this.#typed) this.showMessage(message);
    if (message) this.#typed = undefined;
    switch (event.type) {
      case "model.finished":
        if (event.text === undefined) break;
        print(event.text.slice(this.#streamed.length));
        [this.#said, this.#streamed] = [event.text, ""];
        break;
      case "tool.started":
        note(`· ${event.tool}`);
        break;
      case "task.takenOver":
        note(`${event.name ?? "A member of staff"} has taken over.`);
        this.#isTakenOver = true;
        break;
      case "task.released":
        note("Staff have handed back.");
        this.#isTakenOver = false;
        break;
      case "turn.ended":
        this.#showEnd(event);
        break;
    }
  }

  showMessage({ author, name = "Staff", content, files = [], note: isNote }: ShownMessage): void {
    if (isNote) return;
    const text = [content, ...files.map((file) => `[${file.name}]`)].filter(Boolean).join(" ");
    print(author === "staff" ? `${name}: ${text}` : text);
  }

  /** Says what a task that rests is waiting for. */
  showStanding({ id, status, notice, takeover, asks: [ask] }: Summary): void {
    const standing = JSON.stringify([status, notice, ask?.id]);
    if (standing === this.#standing) return;
    this.#standing = standing;
    const text = textOfNotice(notice);
    if (text) print(text);
    if (ask) showAsk(ask);
    else if (!takeover && (status === "waiting" || status === "paused"))
      note(`It is ${status}. Stay for the reply, or come back with --task ${id}`);
  }

  /** Each line that is sent gets an answer, even if the task then stands as it did. */
  noteSent(line: string): void {
    this.#typed = line;
    this.#standing = undefined;
  }

  #showEnd({ status, output, reason }: ShownEvent<"turn.ended">): void {
    // A takeover cancels the turn, and has its own line.
    const isCutByTakeover = status === "cancelled" && this.#isTakenOver;
    if (status === "done" && output !== this.#said) print(textOf(output));
    if (status !== "done" && !isCutByTakeover) {
      // A refusal's words are the task's notice.
      const cause = reason && reason.code !== "refused" ? ` ${reason.message}` : "";
      note(`The turn ended as ${status}.${cause}`);
    }
    process.exitCode = status === "done" || isCutByTakeover ? 0 : EXIT.failed;
    this.#said = undefined;
  }
}

function showAsk({
  kind,
  for: whom,
  message,
  data,
  args,
  choices = [],
  decisions,
}: ShownAsk): void {
  print(kind === "question" && whom === "user" ? message : `[${kind}, for ${whom}] ${message}`);
  if (data && whom === "staff") print(textOf(data));
  for (const choice of choices) print(`- ${choice}`);
  if (kind === "client") print(textOf(args ?? {}));
  if (kind !== "question") note(`Type ${decisions.join(" or ")}.`);
}
