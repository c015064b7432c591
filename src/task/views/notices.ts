// The config's own words to a user, for the moments at which the agent has none.

import { NOTICES } from "../../api/notices.ts";
import { isAtRest } from "../../api/status.ts";
import type { Notice } from "../../api/task.ts";
import { CONFIRM } from "../../config/schema.ts";
import { extend, holds } from "../../expr/expression.ts";
import { renderText } from "../../expr/template.ts";
import type { Ask, Outcome } from "../../run/events.ts";
import { firstOf } from "../../run/feature.ts";
import type { Values } from "../../run/values.ts";
import { paragraphs, textOf } from "../../util/text.ts";
import { usersAsks } from "../commands/answer.ts";
import type { JournalReader } from "../journal/reader.ts";
import { waitingSince } from "./inbox.ts";

/** What to tell a user who has no answer. There is nothing to say while staff have the task, or once they have replied. */
export function noticeOf(journal: JournalReader): Notice | undefined {
  const { state, status, tree, features } = journal;
  const { outcome, turn, unaskedTurn, isHeld, queue, repliedSeq = 0 } = state;
  if (!isAtRest(status) || isHeld) return undefined;
  if (tree || queue.length > 0) {
    return firstOf(features, (feature) => feature.notice?.(journal)) ?? waitingNotice(journal);
  }
  // Nobody asked for a follow-up, so only a user who has answered it is told that it failed.
  const isOwed = outcome && outcome.seq > repliedSeq && turn !== unaskedTurn;
  return isOwed ? endNotice(outcome, journal) : undefined;
}

function waitingNotice(journal: JournalReader): Notice | undefined {
  if (usersAsks(journal).length > 0) return undefined;
  const code = isDeskOpen(journal) ? "waiting" : "closed";
  return { code, text: journal.config.notices[code] };
}

/** A condition that cannot be evaluated leaves the desk open. */
export function isDeskOpen(journal: JournalReader): boolean {
  const { config } = journal;
  if (config.desk.open === undefined) return true;
  const { scope } = journal.context(config, journal.now());
  const isOpen = holds(config.desk.open, extend(scope, { now: new Date(journal.now()) }));
  return !isOpen.ok || isOpen.value;
}

/** What a user is told of a turn that ended at `seq`, if it was stopped or has failed. */
export function endNotice(
  { status, reason, seq }: Outcome & { seq: number },
  journal: JournalReader,
): Notice | undefined {
  if (status !== "stopped" && status !== "failed") return undefined;
  if (reason.code === "refused") return { code: "refused", text: reason.message };
  const { notices } = journal.config;
  const code = reason.code === "daily" || reason.code === "userDaily" ? "daily" : status;
  // The tenant's notices may be in another language, so no built-in English text replaces them or
  // is added to them.
  const daily =
    notices.daily ?? (notices.stopped === NOTICES.stopped ? NOTICES.daily : notices.stopped);
  const text = code === "daily" ? daily : notices[code];
  const inbox = notices.inbox ?? (text === NOTICES[code] && NOTICES.inbox);
  const isInInbox = seq === journal.state.outcome?.seq && waitingSince(journal);
  return { code, text: isInInbox && inbox ? `${text} ${inbox}` : text };
}

/** An approval in words, for a client that can show nothing but text. */
export function confirmNotice(
  { tool = "", args, message, earlier }: Ask,
  journal: JournalReader,
): string {
  const { config, values } = journal;
  const [word] = config.confirmWords;
  const own = config.notices.confirm;
  const isWorded = own !== CONFIRM || config.catalog[tool]?.approvalMessage;
  if (!isWorded && args !== undefined) {
    // The default message cuts long arguments short, and a user must see all that they approve.
    const json = JSON.stringify(values.read(args));
    const question = `May I run ${tool} with this?\n\n\`\`\`json\n${json}\n\`\`\`\n\nReply "${word}" to confirm.`;
    return paragraphs(earlier, question);
  }
  const scope = extend(journal.context(config, journal.now()).scope, { message, word });
  const text = [own, CONFIRM].map((each) => renderText(each, scope)).find((each) => each.ok);
  return text?.value ?? message;
}

/** A question's choices as a list, for a client that can show no buttons. It is empty if there are none. */
export function choicesInWords({ choices, schema }: Ask, { read }: Pick<Values, "read">): string {
  const listed = choices ?? [(schema && read(schema).enum) ?? []].flat();
  return listed.map((choice) => `- ${textOf(choice)}`).join("\n");
}
