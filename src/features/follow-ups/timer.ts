import type { Pinned } from "../../config/configs.ts";
import { renderText } from "../../expr/template.ts";
import { watched } from "../../harness/transport.ts";
import { SCHEDULE, VISITOR } from "../../task/access.ts";
import type { Timer } from "../../task/driver/timers.ts";
import type { Terms } from "../../task/host.ts";
import type { Journal } from "../../task/journal/journal.ts";
import { isForkOrTrial } from "../../task/journal/state.ts";
import { waitingSince } from "../../task/views/inbox.ts";
import { summaryOf } from "../../task/views/summary.ts";
import { required } from "../../util/assert.ts";
import { error } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";

const RETRY_MS = 60_000;
/** A follow-up may have been sent since a backup, so none is while the deployment is in recovery. */
const RECOVERY_RETRY_MS = 15 * 60_000;

/** Without this, a model would take the cue for the user's own words. */
const LEAD = "[Note to the assistant. The user has not written since, and will not see this.]";

export const followUp: Timer = {
  dueAt(journal) {
    const { state, config } = journal;
    const { outcome, isHeld, paused, queue, isSideCall, user } = state;
    const { silence } = state.shared;
    const settings = outcome?.status === "done" && config.agents[state.agent]?.followUp;
    if (!settings || silence.isSpent || isHeld || paused || queue.length > 0) return undefined;
    // No user reads a side call, a fork, a trial or a scheduled task, so they get no follow-up.
    if (isSideCall || isForkOrTrial(state) || user.startsWith(SCHEDULE)) return undefined;
    // The last turn's permissions were those of a user who no longer has the task.
    if (state.current?.user) return undefined;
    // A user who waits for staff has not fallen silent.
    if (waitingSince(journal) !== undefined) return undefined;
    return Math.max(silence.since + settings.afterSeconds * 1000, silence.retryAt ?? 0);
  },

  /** Days may have passed, so the Tenant is asked for today's config, and whether the user is blocked. */
  async fire(journal) {
    const { host, state } = journal;
    const { by, actedBy = by, messageSeq } = required(state.current, "a turn to follow up");
    const terms = await watched(host, LIMITS.deliveryMs / 1000, () =>
      termsOf(journal, actedBy),
    ).catch(() => undefined);
    // The user may have spoken meanwhile.
    if ((followUp.dueAt(journal) ?? Infinity) > journal.now()) return;
    if (!terms) journal.append({ type: "followUp.postponed", until: journal.now() + RETRY_MS });
    else if (terms.config.restore)
      journal.append(
        { type: "followUp.postponed", until: journal.now() + RECOVERY_RETRY_MS },
        { isUpkeep: true },
      );
    else if (journal.features.some(({ isResolved }) => isResolved?.(state.shared)))
      journal.append({ type: "followUp.skipped", why: "The conversation has been resolved." });
    else if (terms.isBlocked)
      journal.append({ type: "followUp.skipped", why: "The user is blocked." });
    else begin(journal, terms.config, terms.revokedAt >= (journal.event(messageSeq)?.at ?? 0));
  },
};

/** The old deployment may have sent a follow-up that fell due after the backup, and none is better than two. */
export function skipIfOverdue(journal: Journal): void {
  if ((followUp.dueAt(journal) ?? Infinity) > journal.now()) return;
  journal.append(
    { type: "followUp.skipped", why: "It may have been sent since the backup." },
    { isUpkeep: true },
  );
}

/** A visitor who came by mail or through a help desk may be blocked by their address, and not by their id. */
async function termsOf(journal: Journal, sender: string): Promise<Terms> {
  const { host, state } = journal;
  const contact = state.user.startsWith(VISITOR) && summaryOf(journal, { role: "staff" }).contact;
  const [terms, ofContact] = await Promise.all([
    host.tenant().termsFor(state.user, sender),
    contact ? host.tenant().termsFor(contact) : undefined,
  ]);
  return ofContact?.isBlocked ? { ...terms, isBlocked: true } : terms;
}

/** `isRevoked` says that the token which gave the last turn its permissions has been revoked since. */
function begin(journal: Journal, config: Pinned, isRevoked: boolean): void {
  const { state, values } = journal;
  const { permissions, by, visitorEndsAt } = required(state.current, "a turn to follow up");
  const template = journal.compile(config).agents[state.agent]?.followUp?.input;
  const scope = { ...journal.contextAt(journal.now()).scope, now: new Date(journal.now()) };
  const cue = template ? renderText(template, scope) : error("The config no longer has it.");
  if (!cue.ok) return void journal.append({ type: "followUp.skipped", why: cue.message });
  journal.pin(config);
  journal.append({
    type: "input.received",
    input: values.keep(`${LEAD}\n${cue.value}`),
    isFollowUp: true,
    author: "agent",
    messageSeq: state.seq + 1,
    by,
    permissions: isRevoked ? [] : permissions,
    claims: isRevoked ? values.keep({}) : undefined,
    visitorEndsAt,
    configVersion: config.version,
  });
}
