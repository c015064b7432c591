import { Configs } from "../../config/configs.ts";
import type { Extensions } from "../../config/extensions.ts";
import type { Sending, Verdict } from "../../harness/tool/tool.ts";
import type { Json } from "../../util/json.ts";

/** One attempt at a tool, as the outside world saw it. A crash may keep it from the task's journal. */
export interface Send extends Sending {
  name: string;
  /** It is absent while the tool runs, and if the tool threw. */
  verdict?: Verdict;
}

type Watcher = (send: Send, answer: Promise<Verdict>) => Promise<Verdict>;

/** Makes configs whose tools tell a watcher of every attempt. */
export class WatchedConfigs extends Configs {
  readonly #watch: Watcher;

  constructor(extensions: Extensions, watch: Watcher) {
    super(extensions);
    this.#watch = watch;
  }

  override build(written: Json, ...sources: (string | undefined)[]): ReturnType<Configs["build"]> {
    const built = super.build(written, ...sources);
    for (const [name, tool] of Object.entries(built.config.catalog)) {
      const { action } = tool;
      if (!("send" in action)) continue;
      const send = async (sending: Sending): Promise<Verdict> => {
        const seen: Send = { ...sending, name };
        seen.verdict = await this.#watch(seen, action.send(sending));
        return seen.verdict;
      };
      tool.action = { ...action, send };
    }
    return built;
  }
}
