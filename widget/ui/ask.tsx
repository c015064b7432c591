import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ShownAsk } from "../../src/api/ask.ts";
import type { Json } from "../../src/util/json.ts";
import { useReadingTime } from "../../web/use-reading-time.ts";
import type { Chat } from "../chat.ts";
import type { Settings } from "../settings.ts";
import type { Widget } from "../widget.ts";
import { valueInWords } from "./card.tsx";
import { choicesIn, fieldsIn } from "./fields.ts";
import { Form } from "./form.tsx";
import { labelOf } from "./words.ts";

/** The ask that a typed message would answer: a question if there is one, and otherwise the oldest approval. */
export function OpenAsk({ chat, widget }: { chat: Chat; widget: Widget }): VNode | null {
  const ofKind = (wanted: string): ShownAsk | undefined =>
    chat.asks.find(({ kind }) => kind === wanted);
  const ask = ofKind("question") ?? ofKind("approval");
  return ask ? <AskView key={ask.id} ask={ask} widget={widget} /> : null;
}

function AskView({ ask, widget }: { ask: ShownAsk; widget: Widget }): VNode | null {
  const { settings } = widget;
  const [isSent, setIsSent] = useState(false);
  const [unfit, setUnfit] = useState<string[]>([]);
  const fields = fieldsIn(ask.schema);
  const isDisabled = !useReadingTime() || isSent;

  async function answer(decision: string, value?: Json): Promise<void> {
    setIsSent(true);
    const names = fields?.map(({ name }) => name) ?? [];
    const verdict = await widget.answer(ask, { decision, value }, names);
    setIsSent(verdict.isTaken);
    setUnfit(verdict.unfit);
  }
  if (ask.kind === "approval") {
    return <Approval {...{ ask, settings, isDisabled }} onDecide={answer} />;
  }
  if (fields) {
    return (
      <Form {...{ fields, unfit, settings, isSent }} onSubmit={(value) => answer("reply", value)} />
    );
  }
  const choices = ask.choices ?? choicesIn(ask.schema);
  if (!choices?.length) return null;
  return (
    <fieldset class="choices" aria-label={settings.strings.choices} disabled={isDisabled}>
      {choices.map((choice, index) => (
        <button
          key={index}
          type="button"
          class="pill"
          dir="auto"
          onClick={() => answer("reply", choice)}
        >
          {valueInWords(choice, settings)}
        </button>
      ))}
    </fieldset>
  );
}

interface ApprovalProps {
  ask: ShownAsk;
  settings: Settings;
  isDisabled: boolean;
  onDecide(decision: "approve" | "reject"): void;
}

function Approval({ ask, settings, isDisabled, onDecide }: ApprovalProps): VNode {
  const { strings } = settings;
  const { tool = "", args = {} } = ask;
  const question = ask.message.slice(ask.earlier?.length).trim();
  // The default message quotes the arguments as JSON, which a card shows better.
  const isOwnWords = !question.startsWith(`Approve ${tool} with {`);
  return (
    <div class="approval">
      {ask.repeats && (
        <p>
          <b>{strings.repeats}</b>
        </p>
      )}
      <p>{isOwnWords ? question : strings.allow}</p>
      {!isOwnWords && (
        <div class="card">
          <b>{labelOf(tool, settings)}</b>
          {valueInWords(args, settings)}
        </div>
      )}
      <fieldset disabled={isDisabled}>
        <button type="button" class="primary" onClick={() => onDecide("approve")}>
          {strings.confirm}
        </button>
        <button type="button" onClick={() => onDecide("reject")}>
          {strings.decline}
        </button>
      </fieldset>
    </div>
  );
}
