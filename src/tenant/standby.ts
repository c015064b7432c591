import { Buffer } from "node:buffer";
import type { Pinned } from "../config/configs.ts";
import { TEXTS_TABLE, Texts } from "../util/texts.ts";
import type { RestrictionFilter } from "./restrictions.ts";
import type { ServiceHost } from "./services.ts";

/** All that a Worker needs of the Tenant in order to serve. */
export type Settings = Pinned & { filter?: RestrictionFilter };

const NAME = "settings";

/** Keeps what the Tenant last told a Worker, for a Worker that starts while the Tenant cannot answer. */
export class Standby {
  readonly #texts: Texts;

  constructor({ storage }: ServiceHost) {
    storage.exec(`CREATE TABLE IF NOT EXISTS ${TEXTS_TABLE}`);
    this.#texts = new Texts(storage);
  }

  async keep({ filter, ...pinned }: Settings): Promise<void> {
    const packed = filter && { ...filter, bits: Buffer.from(filter.bits).toString("base64") };
    const text = JSON.stringify({ ...pinned, filter: packed });
    // The Tenant sends it again each time that it wakes.
    if (text !== this.#texts.get(NAME)) this.#texts.replace(NAME, text);
  }

  async settings(): Promise<Settings | undefined> {
    const text = this.#texts.get(NAME);
    if (!text) return undefined;
    const { filter, ...pinned } = JSON.parse(text);
    return { ...pinned, filter: filter && { ...filter, bits: Buffer.from(filter.bits, "base64") } };
  }
}
