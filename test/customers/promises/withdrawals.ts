import type { Act, Conversation } from "../conversation.ts";

/** `enteredSeq` is the `seq` at which the message stopped being queued. */
type Rule = (act: Act, said, enteredSeq: number, task: Conversation) => boolean;

const allBefore: Rule = (act, said) => said.seq <= act.seenAfter;

/** The `seq` of the message that an act itself sent. */
const ownSeqOf = (act: Act, task: Conversation): number | undefined =>
  task.usersMessages.find(
    ({ seq, message }) => seq > act.seenBefore && message.content === act.text,
  )?.seq;

const allReplaced: Rule = (act, said, _enteredSeq, task) => {
  const ownSeq = ownSeqOf(act, task);
  const first = task.usersMessages.find(({ message }) => message.content === act.replaces);
  return first?.seq <= said.seq && said.seq < ownSeq;
};

/** These acts take messages back, and each says which. */
const WITHDRAWALS: Record<string, Rule> = {
  cancel: allBefore,
  block: allBefore,
  resolve: allBefore,
  delete: allBefore,
  erase: allBefore,
  edit: allReplaced,
  regenerate: allReplaced,
  // A Stop or an interrupt takes back what is in hand, and nothing that is queued.
  stop: (act, _said, enteredSeq) => act.seenAfter > act.seenBefore && enteredSeq <= act.seenAfter,
  interrupt: (act, _said, enteredSeq, task) => enteredSeq < ownSeqOf(act, task),
};

export const wasWithdrawn = (task: Conversation, said, enteredSeq: number): boolean =>
  task.acts.some((act) => WITHDRAWALS[act.kind]?.(act, said, enteredSeq, task));
