import type { ShownAsk } from "../src/api/ask.ts";
import { LIMITS } from "../src/util/limits.ts";
import type { Chat } from "./chat.ts";
import type { Client } from "./client.ts";
import { isPassing, report } from "./request.ts";
import type { PageTool, Settings } from "./settings.ts";
import { isFirstToRun } from "./storage/database.ts";
import type { Saved, ToolAnswer } from "./storage/saved.ts";
import { pause } from "./timing.ts";

/** The first tab to reach a call runs it, so the one that the customer is using goes first. */
const DELAY_MS = { inUse: 0, other: 1000, lacksTool: 3000 };
const RETRY_MS = 2000;
/** A character takes up to four bytes. */
const LONGEST_NOTE = LIMITS.messageBytes / 4;

/** Runs the agent's calls to the page's tools. Each runs at most once, whatever the tabs and reloads. */
export class PageTools {
  readonly #tools: Settings["tools"];
  readonly #client: Client;
  readonly #saved: Saved;
  /** The calls that this tab is dealing with, or has left to another. */
  readonly #taken = new Set<string>();

  constructor({ tools }: Settings, client: Client, saved: Saved) {
    this.#tools = tools;
    this.#client = client;
    this.#saved = saved;
  }

  /** Takes up the chat's new calls. */
  serve(chat: Chat): void {
    // A user may have the chat open on two devices, which can agree on nothing but who spoke last.
    if (chat.lastAct && !this.#saved.get("acts")?.includes(chat.lastAct)) return;
    for (const ask of chat.asks) {
      const call = chat.idOfAsk(ask.id);
      if (ask.kind !== "client" || this.#taken.has(call)) continue;
      this.#taken.add(call);
      this.#serveOne(chat, ask);
    }
  }

  async #serveOne(chat: Chat, ask: ShownAsk): Promise<void> {
    const call = chat.idOfAsk(ask.id);
    const tool = this.#toolFor(ask);
    await pause(delayFor(tool));
    if (!(await this.#isStillWanted(chat, ask))) return;

    // A page that was reloaded may have left an answer unsent.
    let answer = this.#saved.get(`answer ${call}`);
    if (!answer) {
      const isFirst = await isFirstToRun(call);
      if (isFirst === false) return;
      answer = isFirst ? await run(tool, ask) : failed("This browser cannot run tools.");
      this.#saved.set(`answer ${call}`, answer);
    }
    await this.#deliver(chat, ask, answer);
    if (!this.#client.signal.aborted) this.#saved.set(`answer ${call}`, undefined);
  }

  #toolFor({ tool = "" }: ShownAsk): PageTool | undefined {
    return this.#tools && Object.hasOwn(this.#tools, tool) ? this.#tools[tool] : undefined;
  }

  /** A tool acts on the page as it is now, so the call must still be open, and its customer still there. */
  async #isStillWanted(chat: Chat, ask: ShownAsk): Promise<boolean> {
    while (!this.#client.signal.aborted) {
      const answer = (await this.#client.confirm()) ?? (await chat.readTask());
      if (answer.ok) return answer.value.asks.some(({ id }) => id === ask.id);
      if (!isPassing(answer)) break;
      await pause(RETRY_MS);
    }
    return false;
  }

  async #deliver(chat: Chat, ask: ShownAsk, answer: ToolAnswer): Promise<void> {
    while (!this.#client.signal.aborted) {
      const posted = await chat.act(`asks/${encodeURIComponent(ask.id)}`, answer);
      if (posted.ok) return;
      if (answer.decision === "result" && (posted.status === 400 || posted.status === 413)) {
        report(`The result of ${ask.tool} was refused.`, posted.detail);
        return this.#deliver(chat, ask, failed("It ran, but its result could not be sent."));
      }
      if (!isPassing(posted)) return;
      await pause(RETRY_MS);
    }
  }
}

function delayFor(tool: PageTool | undefined): number {
  if (!tool) return DELAY_MS.lacksTool;
  return document.hasFocus() ? DELAY_MS.inUse : DELAY_MS.other;
}

const failed = (note: string): ToolAnswer => ({
  decision: "error",
  note: note.slice(0, LONGEST_NOTE),
});

async function run(tool: PageTool | undefined, { args = {} }: ShownAsk): Promise<ToolAnswer> {
  if (!tool) return failed("The customer's page does not have this tool.");
  try {
    const json = JSON.stringify(await tool(args)) ?? "null";
    return { decision: "result", value: JSON.parse(json) };
  } catch (thrown) {
    return failed(thrown instanceof Error ? thrown.message : String(thrown));
  }
}
