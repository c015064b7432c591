// Checks of what an agent's model writes for a user. While one applies, nothing is streamed. Each reply is
// checked whole, before its calls start, and is shown once it has passed.

import type { Reply } from "../harness/model/prompt.ts";
import { spokenText } from "../harness/model/prompt.ts";
import type { Intent } from "../run/kind.ts";
import type { Ref } from "../run/values.ts";
import { isObject, wordsIn } from "../util/json.ts";
import { toolsOf } from "./calls.ts";
import { CUT_OFF, isHeldBack } from "./evaluator.ts";
import { jsonIn } from "./side-query.ts";
import type { Loop, Round } from "./state.ts";

declare module "../run/events.ts" {
  interface EventMap {
    /** The latest reply has passed its checks. It has `shown` if its text now goes to the user. */
    "speech.passed": { shown?: Ref<Reply> };
  }
}

/** One thing that a model wrote. An answer may reach the user only through whoever started its agent. */
export interface Speech {
  text: string;
  isShown: boolean;
}

export interface SpeechCheck {
  applies(loop: Loop): boolean;
  /** Returns nothing if all of it passes. It is pure, and rejects with `sendBack`. */
  next(speech: Speech[], loop: Loop): Intent | undefined;
}

const checksOf = (loop: Loop): SpeechCheck[] =>
  loop.context.features.flatMap(({ agent }) =>
    agent?.speechCheck?.applies(loop) ? agent.speechCheck : [],
  );

export const hasSpeechChecks = (loop: Loop): boolean => checksOf(loop).length > 0;

export function checkSpeech(loop: Loop, latest: Round): Intent {
  const reply = loop.context.read(latest.reply);
  const isAnswer = reply.calls.length === 0;
  if (isAnswer && reply.cut) return CUT_OFF;

  // The user gets the values within a structured answer, whose escapes would hide them from a check.
  const parsed = isAnswer && loop.agent.output ? jsonIn(reply.text) : undefined;
  const text = parsed?.ok ? [...wordsIn(parsed.value)].join("\n") : spokenText(reply);
  const isShown = Boolean(loop.spec.stream) && !isHeldBack(loop.agent) && text !== "";
  const speech = [...(isShown || isAnswer ? [{ text, isShown }] : []), ...questionsIn(reply, loop)];
  for (const check of checksOf(loop)) {
    const intent = check.next(speech, loop);
    if (intent) return intent;
  }
  return { note: { type: "speech.passed", shown: isShown ? latest.reply : undefined } };
}

function questionsIn({ calls }: Reply, loop: Loop): Speech[] {
  const tools = toolsOf(loop);
  return calls.flatMap(({ name, args }) => {
    const action = tools.get(name)?.action;
    return action && "next" in action && action.says && isObject(args)
      ? { text: action.says(args), isShown: true }
      : [];
  });
}
