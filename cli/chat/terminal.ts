import { clearLine, createInterface, cursorTo } from "node:readline";

/** Reads lines from standard input, and can leave the prompt for a while without losing what was typed. */
export class Terminal {
  readonly #readline = createInterface({ input: process.stdin, output: process.stderr });
  readonly #lines = this.#readline[Symbol.asyncIterator]();
  /** A reading that was interrupted still gets the next line, so the next reading takes it up. */
  #next: Promise<IteratorResult<string>> | undefined;

  constructor(onCtrlC: () => void) {
    this.#readline.on("SIGINT", onCtrlC);
  }

  /** Gives the next line that is not blank, unless the input ends or `interruption` resolves first. */
  async read(
    prompt: string,
    interruption: Promise<void>,
  ): Promise<{ text: string } | "ended" | "interrupted"> {
    if (process.stdin.isTTY) {
      this.#readline.setPrompt(prompt);
      this.#readline.prompt(true);
    }
    this.#next ??= this.#lines.next();
    const line = await Promise.race([this.#next, interruption]);
    if (!line) {
      this.#erasePrompt();
      return "interrupted";
    }
    this.#next = undefined;
    if (line.done) return "ended";
    const text = line.value.trim();
    return text ? { text } : this.read(prompt, interruption);
  }

  discardTyped(): void {
    if (!this.#readline.line) return;
    for (const name of ["e", "u"]) this.#readline.write(null, { ctrl: true, name });
  }

  close(): void {
    this.#readline.close();
  }

  #erasePrompt(): void {
    if (!this.#readline.terminal) return;
    clearLine(process.stderr, 0);
    cursorTo(process.stderr, 0);
  }
}
