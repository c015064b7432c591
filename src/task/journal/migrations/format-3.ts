// Format 3 says more in some events, so that no view need work it out:
// - An approval for a user expires. One that is open at the upgrade gets its day from then, since its
//   user may have been told of it long before.
// - A hand-off's ask says that it is one, and a turn names its config.
// - A guard's reply is marked `isRefusal`.
// It also changes how two things are stored:
// - In an archive of compacted entries, `isStaffs` is now `isByStaff`.
// - A request has a field for the `seq` of its event, which used to be the `hash` of a second request.
// Last, it stops a side call that format 1 gave to an agent, if that is still at work.

import type { Event } from "../../../run/events.ts";
import { ROOT } from "../../../run/tree.ts";
import type { Ref } from "../../../run/values.ts";
import { required } from "../../../util/assert.ts";
import { LIMITS } from "../../../util/limits.ts";
import { configName, SNAPSHOT, valueName, valuesIn } from "../names.ts";
import { createdIn } from "../reader.ts";
import type { Store } from "../store.ts";

export function toFormat3(store: Store, now: number): void {
  const changes = new Map<number, object>();
  const openApprovals = new Map<string, Event<"ask.opened">>();
  const queued = new Map<number, string>();
  let [latestVersion, configVersion] = ["", ""];
  const handOffs = new Set<string | undefined>();

  for (const event of store.events()) {
    const { seq, message } = event;
    if (event.type === "input.received") {
      latestVersion = event.configVersion;
      queued.set(event.messageSeq, latestVersion);
    } else if (event.type === "turn.started") {
      // A follow-up or a release takes no message, and its input is the latest.
      configVersion = queued.get(event.takesMessage ?? 0) ?? latestVersion;
      changes.set(seq, { configVersion });
    } else if (event.type === "task.forked") {
      configVersion = event.configVersion;
    } else if (event.type === "tool.started" && event.tool === "hand_off") {
      handOffs.add(event.path);
    } else if (event.type === "ask.opened") {
      const { ask } = event;
      if (ask.kind === "approval" && ask.for === "user") openApprovals.set(ask.id, event);
      if (handOffs.delete(event.path)) changes.set(seq, { ask: { ...ask, handOff: true } });
    } else if (event.type === "context.compacted" && event.archive) {
      const archive = upgradeArchive(event.archive, store);
      if (archive) changes.set(seq, { archive });
    } else if ("askId" in event) {
      openApprovals.delete(event.askId);
    } else if (message && "isGuards" in message) {
      changes.set(seq, { message: { ...message, isGuards: undefined, isRefusal: true } });
    }
  }

  const { askTimeoutSeconds } = JSON.parse(store.text(configName(configVersion)) ?? "{}");
  for (const { seq, at, ask } of openApprovals.values()) {
    const expiresAt = askTimeoutSeconds
      ? at + askTimeoutSeconds * 1000
      : now + LIMITS.userApprovalMs;
    changes.set(seq, { ask: { ...ask, expiresAt } });
  }
  for (const [seq, fields] of changes) store.amendEvent(seq, fields);
  upgradeRequests(store);
  // The indexes for recall and for grounding have other terms now. They are caches, and are made again when needed.
  if (store.has("passages")) {
    store.storage.exec("DELETE FROM batches WHERE batch IN (SELECT batch FROM passages)");
    store.storage.exec("DELETE FROM passages");
  }
  store.storage.exec("DROP TABLE IF EXISTS literals");
  store.storage.exec("DELETE FROM meta WHERE key = 'groundsSeq'");

  stopAgentOfSideCall(store, now);
  store.texts.delete(SNAPSHOT);
}

/** Any user can make a side call, so its agent must not go on with its instructions and tools. */
function stopAgentOfSideCall(store: Store, now: number): void {
  if (!createdIn(store).aside) return;
  const events = [...store.events()];
  const { seq, turn } = required(events.at(-1), "an event");
  const ofTurn = events.filter((event) => event.turn === turn);
  const hasAgent = ofTurn.some(
    (event) => event.type === "run.started" && event.run.kind === "agent",
  );
  const isEnding = ofTurn.some(
    ({ type, path }) =>
      type === "task.cancelled" || (path === ROOT && ["run.stopping", "run.ended"].includes(type)),
  );
  if (!hasAgent || isEnding) return;
  const reason = { code: "internal", message: "An upgrade interrupted this side call." };
  store.appendEvents([
    { seq: seq + 1, at: now, turn, type: "run.stopping", path: ROOT, status: "failed", reason },
  ]);
}

function upgradeRequests(store: Store): void {
  if (!store.has("requests")) return;
  const { exec } = store.storage;
  exec("ALTER TABLE requests ADD COLUMN seq INTEGER");
  exec(`UPDATE requests SET seq =
    (SELECT hash FROM requests AS other WHERE other.key = requests.key || ' seq')`);
  const [key = null, hash] = JSON.parse(store.meta("firstRequest") ?? "[]");
  const [ofFirst] = exec("SELECT hash FROM requests WHERE key = ? || ' seq'", key);
  if (ofFirst) store.setMeta("firstRequest", JSON.stringify([key, hash, Number(ofFirst.hash)]));
  exec("DELETE FROM requests WHERE key LIKE '% seq'");
}

/** Stores a new copy of an archive that has the old name. Keys keep their order, since replay compares hashes. */
function upgradeArchive(archive: Ref<unknown>, store: Store): Ref<unknown> | undefined {
  const values = valuesIn(store);
  const old = JSON.stringify(values.read(archive));
  const text = old.replaceAll(',"isStaffs":true', ',"isByStaff":true');
  if (text === old) return undefined;
  const upgraded = values.keep(JSON.parse(text));
  for (const [id, value] of values.takeUnsaved()) store.texts.add(valueName(id), value);
  return upgraded;
}
