import type { Json } from "../src/util/json.ts";
import { LIMITS } from "../src/util/limits.ts";
import { report } from "./request.ts";
import type { Settings } from "./settings.ts";
import { LATE, within } from "./timing.ts";

export const CONTEXT_WAIT_MS = 2000;

/** What the page has to send with a message. Whatever goes wrong with it, the message goes without. */
export async function contextOf({ getContext }: Settings): Promise<Json | undefined> {
  try {
    const given = await within(CONTEXT_WAIT_MS, getContext?.());
    if (given === LATE) throw new Error(`It took over ${CONTEXT_WAIT_MS} ms.`);
    if (given === undefined || given === null) return undefined;
    const json = JSON.stringify(given);
    if (new Blob([json]).size <= LIMITS.contextBytes) return JSON.parse(json);
    throw new Error(`It gave over ${LIMITS.contextBytes} bytes of JSON.`);
  } catch (thrown) {
    report("getContext failed, so the message has no context.", thrown);
    return undefined;
  }
}
