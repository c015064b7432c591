import { z } from "zod";
import { FILE_TYPES, type Upload } from "../conversation/file.ts";
import { clock } from "../durable/platform.ts";
import type { Redaction } from "../harness/config.ts";
import { watched } from "../harness/transport.ts";
import { isObject, type Json, type JsonObject, unlessEmpty } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import { digest } from "../util/text.ts";
import { reject } from "./errors.ts";
import { uploadOf } from "./file-check.ts";

/** A file as a request gives it. `data` is the mark that `Uploads.setAside` left in its place. */
export interface GivenFile {
  name?: string;
  type?: string;
  data: string;
}

export const filesSchema = z
  .array(
    z.strictObject({
      name: z.string().min(1),
      type: z.string().describe(FILE_TYPES.join(", ")),
      data: z.string().describe("In base64."),
    }),
  )
  .optional();

/** The places in a body where files' data may be, each as an object and one of its keys. */
export type Places = (body: JsonObject) => [holder: Json | undefined, key: string][];

export const listAt = (value: Json | undefined): JsonObject[] =>
  Array.isArray(value) ? value.filter(isObject) : [];

export const inFiles: Places = ({ files }) => listAt(files).map((file) => [file, "data"]);

const WAIT_STEP_MS = 50;
const SILENCE_MS = 10_000;

/**
 * The room that this isolate's large requests have taken. A request whose client has gone is never
 * resumed, and cannot give its room back, so room lapses unless it is renewed.
 */
const rooms = new Set<Room>();
type Room = { bytes: number; since: number; renewedAt: number };

async function takeRoom(bytes: number): Promise<Room> {
  // One request cannot wake another in a Worker, so each looks for itself.
  for (let waited = 0; waited < LIMITS.uploadMs; waited += WAIT_STEP_MS) {
    const now = Date.now();
    for (const room of rooms) if (now - room.renewedAt > SILENCE_MS) rooms.delete(room);
    if (
      rooms.values().reduce((sum, room) => sum + room.bytes, bytes) <= LIMITS.uploadsAtOnceBytes
    ) {
      const room = { bytes, since: now, renewedAt: now };
      rooms.add(room);
      return room;
    }
    await new Promise((resolve) => setTimeout(resolve, WAIT_STEP_MS));
  }
  return reject("unavailable", "Too many files are on their way. Try again.");
}

/**
 * Holds the data of one request's files apart from its body. The data can so be let go once the task
 * has it, though the request may go on for minutes.
 */
export class Uploads {
  redaction: Redaction[] = [];
  readonly #data: string[] = [];
  readonly #read: Upload[] = [];
  #room: Room | undefined;

  get isEmpty(): boolean {
    return this.#data.length === 0;
  }

  /** Reads more of a large body, once there is room for all of it. Meanwhile its client cannot send. */
  async pace<Chunk>(
    reader: ReadableStreamDefaultReader<Chunk>,
    bytes: number,
  ): Promise<ReadableStreamReadResult<Chunk>> {
    this.#room ??= await takeRoom(bytes);
    const read = await watched({ clock }, SILENCE_MS / 1000, () => reader.read()).catch(
      () => undefined,
    );
    this.#room.renewedAt = Date.now();
    if (read && Date.now() - this.#room.since < LIMITS.uploadMs) return read;
    return reject("unavailable", "The body came too slowly. Try again.");
  }

  /** Takes the data out of these places, leaving a mark in each. Returns how much it took. */
  setAside(places: ReturnType<Places>): number {
    for (const [holder, key] of places) {
      if (isObject(holder) && typeof holder[key] === "string") {
        holder[key] = String(this.#data.push(holder[key]) - 1);
      }
    }
    return this.#data.reduce((sum, data) => sum + data.length, 0);
  }

  /** A hash of a file as it was given, which is not checked. */
  hashOf({ data }: GivenFile): string {
    return digest(this.#data[Number(data)] ?? "");
  }

  /** Checks the files of one message, and gives them as a task takes them. */
  read(files: GivenFile[] = []): Upload[] | undefined {
    if (files.length > LIMITS.messageFiles) {
      reject("invalid", `A message may have ${LIMITS.messageFiles} files at most.`);
    }
    const uploads = files.map((file) =>
      uploadOf(file, this.#data[Number(file.data)] ?? "", this.redaction),
    );
    this.#read.push(...uploads);
    return unlessEmpty(uploads);
  }

  release(): void {
    this.#data.length = 0;
    for (const upload of this.#read) Object.assign(upload, { data: "", text: undefined });
    if (this.#room) rooms.delete(this.#room);
  }
}
