import type { ShownMessage } from "../../api/message.ts";
import type { Upload } from "../../conversation/file.ts";
import type { Message } from "../../conversation/message.ts";
import { partsFrom } from "../../conversation/message.ts";
import type { Event } from "../../run/events.ts";
import { required } from "../../util/assert.ts";
import type { Caller, Refusal } from "../access.ts";
import { SIDE_CALL } from "../access.ts";
import type { Journal } from "../journal/journal.ts";
import { showMessage } from "../views/messages.ts";
import { keepFiles, refuseFiles } from "./files.ts";
import type { Idempotency } from "./idempotency.ts";
import { appendIdempotently } from "./idempotency.ts";
import { staffSpeaker } from "./speaker.ts";

export interface StaffReply {
  text: string;
  files?: Upload[];
  note?: boolean;
  once?: Idempotency;
}

/** Staff say something to the user, or leave a note. Neither starts a turn. */
export function reply(
  journal: Journal,
  caller: Caller,
  { text, files, note, once: idempotency }: StaffReply,
): ShownMessage | Refusal {
  if (journal.state.isSideCall) return SIDE_CALL;
  const unfit = refuseFiles(journal, files);
  if (unfit) return unfit;
  function add(): Event {
    const message: Message = {
      role: "assistant",
      ...staffSpeaker(caller),
      parts: partsFrom(journal.values.keep(text), keepFiles(journal, files)),
      note: note || undefined,
    };
    return journal.append({ type: "message.added", message });
  }
  const added = appendIdempotently(journal, caller, idempotency, add);
  if (!("seq" in added)) return added;
  const said = { ...required(added.message, "the reply"), at: added.at };
  return showMessage({ ...added, message: said }, caller, journal);
}
