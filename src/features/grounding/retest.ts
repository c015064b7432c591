import type { Config } from "../../config/schema.ts";
import { MessageLog } from "../../conversation/log.ts";
import { hasWhole } from "../../search/literals.ts";
import type { Retest } from "../../task/hooks.ts";
import type { JournalReader } from "../../task/journal/reader.ts";
import { error, ok } from "../../util/json.ts";
import { ungroundedIn } from "./check.ts";
import { addSources, groundsIn, type Sources } from "./sources.ts";

/** The task's own index has what came after a call too, so a backtest keeps the texts in memory as it goes. */
export function retestGrounding(journal: JournalReader, config: Config): Retest {
  const texts: { text: string; origin: string }[] = [];
  const log = new MessageLog();
  const index: Sources["index"] = {
    add: (text, origin) => void texts.push({ text, origin }),
    *originsOf(value, mayBePart) {
      for (const { text, origin } of texts) if (hasWhole(text, value, mayBePart)) yield origin;
    },
  };
  const messages: Sources["messages"] = {
    fold: (event) => log.fold(event),
    has: (seq) => log.entries.some((each) => each.seq === seq),
  };
  let addedSeq = 0;
  let state = journal.state;

  return {
    see(_event, task) {
      state = task.state;
      return undefined;
    },
    call({ tool, state: { spec } }, context) {
      if (!tool.grounded?.length) return ok([]);
      const sources = { index, messages, journal, config, state };
      addSources(
        Iterator.from(journal.events(addedSeq)).take(state.seq - addedSeq),
        sources,
        context.scope,
      );
      addedSeq = state.seq;
      const problem = ungroundedIn(context.read(spec.input), tool.grounded, groundsIn(sources));
      return problem ? error(problem) : ok([]);
    },
  };
}
