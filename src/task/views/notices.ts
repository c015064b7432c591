// The config's own words to a user, for the moments at which the agent has none.

import { isAtRest } from "../../api/status.ts";
import { CONFIRM } from "../../config/schema.ts";
import { extend, holds } from "../../expr/expression.ts";
import { renderText } from "../../expr/template.ts";
import type { Ask } from "../../run/events.ts";
import { paragraphs } from "../../util/text.ts";
import { usersAsks } from "../commands/answer.ts";
import type { JournalReader } from "../journal/reader.ts";

/** What to tell a user whose turn waits for somebody else. There is nothing to say once staff have the task. */
export function waitingNotice(journal: JournalReader): string | undefined {
  const { tree, status, state, config } = journal;
  if (!tree || !isAtRest(status) || state.isHeld || usersAsks(journal).length > 0) return undefined;
  const { desk, notices } = config;
  if (desk.open === undefined) return notices.waiting;
  const { scope } = journal.context(config, journal.now());
  const isOpen = holds(desk.open, extend(scope, { now: new Date(journal.now()) }));
  return isOpen.ok && !isOpen.value ? notices.closed : notices.waiting;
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
