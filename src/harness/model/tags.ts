/** Takes one tagged passage, such as `<think>…</think>`, out of text that comes in pieces. */
export class TagFilter {
  /** The passage so far. */
  inside = "";
  readonly #open: string;
  readonly #close: string;
  readonly #leading: boolean;
  #place: "before" | "inside" | "just after" | "after";
  /** Text that may yet turn out to be a tag. */
  #held = "";

  /**
   * With `leading`, the passage counts only at the very start of the text. With `opened`, the text
   * begins inside the passage, with no opening tag.
   */
  constructor(name: string, where: "leading" | "opened" | "anywhere") {
    this.#open = `<${name}>`;
    this.#close = `</${name}>`;
    this.#leading = where === "leading";
    this.#place = where === "opened" ? "inside" : "before";
  }

  /** Returns the part of the text that is now known to be outside the passage. */
  push(piece: string): string {
    const text = this.#held + piece;
    this.#held = "";
    if (this.#place === "after") return text;
    if (this.#place === "just after") {
      if (text.trim()) this.#place = "after";
      return text.trimStart();
    }
    if (this.#place === "inside") {
      const [passage, rest] = this.#cut(text, this.#close);
      this.inside += passage;
      if (rest === undefined) return "";
      this.#place = "just after";
      return this.push(rest);
    }
    if (this.#leading && !text.trimStart().startsWith(this.#open)) {
      if (this.#open.startsWith(text.trimStart())) this.#held = text;
      else this.#place = "after";
      return this.#held ? "" : text;
    }
    const [before, rest] = this.#cut(text, this.#open);
    if (rest === undefined) return before;
    this.#place = "inside";
    return (this.#leading ? "" : before) + this.push(rest);
  }

  /** Ends the text, and returns what was held back as a possible opening tag but was not one. */
  end(): string {
    const held = this.#held;
    this.#held = "";
    return this.#place === "before" ? held : "";
  }

  #cut(text: string, tag: string): [before: string, after?: string] {
    const at = text.indexOf(tag);
    if (at >= 0) return [text.slice(0, at), text.slice(at + tag.length)];
    const last = text.lastIndexOf("<");
    if (last < 0 || !tag.startsWith(text.slice(last))) return [text];
    this.#held = text.slice(last);
    return [text.slice(0, last)];
  }
}
