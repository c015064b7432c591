import { type AttachProblem, attach } from "../web/attach.ts";
import { deleteFile, loadFile, saveFile } from "./storage/database.ts";
import type { Saved, SavedFile } from "./storage/saved.ts";

export interface Written {
  text: string;
  files: SavedFile[];
}

/** The message that is being written. */
export class Draft {
  readonly #saved: Saved;

  constructor(saved: Saved) {
    this.#saved = saved;
  }

  get text(): string {
    return this.#saved.get("draft") ?? "";
  }

  set text(text: string) {
    this.#saved.set("draft", text || undefined);
  }

  get files(): SavedFile[] {
    return this.#saved.get("draftFiles") ?? [];
  }

  get isEmpty(): boolean {
    return !this.text.trim() && this.files.length === 0;
  }

  /** Adds the files that fit, and says why some did not. */
  async attach(picked: File[]): Promise<AttachProblem | undefined> {
    const loaded = await Promise.all(this.files.map(loadFile));
    const attached = loaded.filter((content) => content !== undefined);
    const { files, problem } = await attach(attached, picked);
    for (const content of files.slice(attached.length)) {
      const { file, stored } = saveFile(content);
      await stored;
      this.#setFiles([...this.files, file]);
    }
    return problem;
  }

  detach(file: SavedFile): void {
    this.#setFiles(this.files.filter(({ id }) => id !== file.id));
    deleteFile(file);
  }

  /** Empties it, and returns what it held. */
  take(): Written {
    const { text, files } = this;
    this.text = "";
    this.#setFiles([]);
    return { text, files };
  }

  /** Puts something before what has been written since. */
  prepend({ text, files }: Written): void {
    this.text = [text, this.text].filter(Boolean).join("\n");
    this.#setFiles([...files, ...this.files]);
  }

  #setFiles(files: SavedFile[]): void {
    this.#saved.set("draftFiles", files.length > 0 ? files : undefined);
  }
}
