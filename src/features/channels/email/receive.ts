// The Worker's `email` handler. `From` proves nothing, so a mail joins a thread only by the token that was sent to that address.

import type { Config } from "../../../config/schema.ts";
import type { Deployment } from "../../../durable/deployment.ts";
import { gateOf, retrying, taskOf } from "../../../durable/stubs.ts";
import { gateForAddress } from "../../../gate/user-rates.ts";
import { redactText } from "../../../harness/redact.ts";
import type { Env } from "../../../harness/run-context.ts";
import { ADMIN } from "../../../http/auth.ts";
import { Refused, unlessRefused } from "../../../http/errors.ts";
import { requireRoomForVisitor } from "../../../http/visitor-storage.ts";
import type { Caller } from "../../../task/access.ts";
import { isRefusal } from "../../../task/access.ts";
import { isConfirmation } from "../../../task/commands/confirmation.ts";
import { required } from "../../../util/assert.ts";
import { messageOf } from "../../../util/json.ts";
import { lazy } from "../../../util/lazy.ts";
import { LIMITS } from "../../../util/limits.ts";
import { clip, digest, paragraphs } from "../../../util/text.ts";
import { HOUR_MS } from "../../../util/time.ts";
import type { OpenChannel } from "../config.ts";
import { openChannel, outsideOf } from "../config.ts";
import type { Reception } from "../receive.ts";
import { checked, isBlocked, receive } from "../receive.ts";
import { taskIdOfToken } from "../token.ts";
import type { MailAddress } from "./address.ts";
import { isAddress, mailboxOf, referencesWithin, tagOf } from "./address.ts";
import type { MailSettings } from "./index.ts";
import type { Mail } from "./parse.ts";
import type { MailThread } from "./thread.ts";

export const loadParser = lazy(() => import("./parse.ts"));

const LONGEST_SUBJECT_BYTES = 300;

/** A mail that is rejected bounces to its sender. One for which this throws is sent again later. */
export async function receiveMail(
  message: ForwardableEmailMessage,
  env: Env,
  deployment: Deployment,
): Promise<void> {
  // The local server writes the empty sender of a bounce as "<>".
  if (message.from === "" || message.from === "<>") return;
  if (message.rawSize > LIMITS.uploadBytes)
    return message.setReject("This mail is over 12 MiB. Please send it again with smaller files.");
  const { config } = await deployment.current(env);
  const mailboxes = mailChannelsOf(config, env, deployment);
  const addressed =
    mailboxes.find(({ from }) => from === mailboxOf(message.to)) ??
    (mailboxes.length === 1 ? mailboxes[0] : undefined);
  if (!addressed) return message.setReject("This address takes no mail.");
  const mail = await (await loadParser())
    .readMail(
      message.raw,
      mailboxes.flatMap(({ names }) => names),
    )
    .catch((thrown: unknown) => messageOf(thrown));
  if (typeof mail === "string") return message.setReject(`This mail could not be read: ${mail}.`);
  if (mail.isAutomatic || mailboxes.some(({ from }) => from === mailboxOf(mail.from))) {
    const why = mail.isAutomatic ? "It is automatic." : "It is from a channel's own address.";
    return console.log(
      JSON.stringify({ event: "mail.dropped", channel: addressed.channel.name, why }),
    );
  }
  if (!isAddress(mail.from))
    return message.setReject("This mail has no From address that can be answered.");

  const thread = await threadNamedIn([message.to, ...mail.recipients], env);
  // A reply stays on its thread's channel, at whichever of our addresses it arrives.
  const { channel } = mailboxes.find((each) => each.channel.name === thread?.name) ?? addressed;
  await take(mail, thread, { channel, env, deployment, origin: "" }, config).catch(
    (thrown: unknown) => {
      const isFinal = thrown instanceof Refused && thrown.refusal.status < 429;
      if (!isFinal) throw thrown;
      message.setReject(`This mail could not be taken. ${thrown.message}`);
    },
  );
}

function mailChannelsOf(
  config: Config,
  env: Env,
  deployment: Deployment,
): { from: string; names: string[]; channel: OpenChannel }[] {
  return Object.entries(config.channels)
    .filter(([, { type }]) => type === "email")
    .map(([name]) => {
      const opened = openChannel(name, config, outsideOf(env, deployment));
      if (!opened.ok) throw new Error(opened.message);
      const { from, name: shown } = opened.value.context.settings as MailSettings;
      return {
        from: mailboxOf(from),
        names: shown ? [from, shown] : [from],
        channel: opened.value,
      };
    });
}

async function take(
  mail: Mail,
  thread: MailThread | undefined,
  reception: Reception,
  config: Config,
): Promise<void> {
  const { id, from, whole, files } = mail;
  const isVerified = thread?.address?.to === from;
  // A mail that is not verified begins a task, or leaves a note, so each address may send only so many.
  if (!isVerified) await requireHourlyRate(mailboxOf(from), config, reception.env);
  if (thread && !isVerified) return takeAsNote(mail, thread, reception, config);

  const words = wordsOf(mail, thread?.address, config);
  const subject = clip(
    redactText(mail.subject.trim(), [], config.redactInput),
    LONGEST_SUBJECT_BYTES,
  );
  const address: MailAddress = {
    to: from,
    subject:
      thread?.address?.subject ??
      (/^re:/i.test(subject) ? subject : `Re: ${subject || "Your message"}`),
    references: referencesWithin([
      ...(thread?.address?.references.slice(0, 1) ?? []),
      ...mail.references,
    ]),
    closing: mail.closing ? digest(mail.closing.text) : thread?.address?.closing,
  };
  const text =
    (isSameSubject(subject, thread?.address) ? words : paragraphs(subject, words)) ||
    (files.length > 0 ? "" : "(The mail is empty.)");
  const claims = { email: from, emailVerified: isVerified };
  const original = whole === words ? undefined : whole;
  await receive(
    {
      type: "message",
      thread: id,
      id,
      address,
      contact: from,
      text,
      original,
      files,
      claims,
      isVerified,
    },
    reception,
    thread,
  );
}

/**
 * A closing is a signature if the sender has used it before. One that only has the mark of a signature is cut too,
 * but not from a "yes", of which it may be a condition.
 */
function wordsOf(
  { words, closing }: Mail,
  last: MailAddress | undefined,
  { confirmWords }: Config,
): string {
  if (!closing || digest(closing.text) === last?.closing) return words;
  return closing.isMarked && !isConfirmation(words, confirmWords)
    ? words
    : paragraphs(words, closing.text);
}

/** Mail programs and gateways add "Re:" and tags such as "[External]". Any other change is the customer's words. */
function isSameSubject(subject: string, last: MailAddress | undefined): boolean {
  const bare = (text: string): string =>
    text.replace(/^(\s*(\[[^\]]*\]|\p{L}{1,4} ?[:：]))+/u, "").replace(/[^\p{L}\p{N}]/gu, "");
  return last !== undefined && bare(last.subject).includes(bare(subject));
}

/** Whoever has the token can send these from any address, so they are limited as the thread's own user is. */
async function takeAsNote(
  mail: Mail,
  thread: MailThread,
  { env, deployment }: Reception,
  config: Config,
): Promise<void> {
  const { id, from, words, closing, files } = mail;
  const caller: Caller = { id: thread.user, role: "user", permissions: [], claims: {} };
  if (await isBlocked({ env, deployment, caller }, from)) return;
  await requireHourlyRate(thread.taskId, config, env);
  const lead =
    thread.contact === from
      ? `A reply by mail from ${from}:`
      : `A mail from ${from}, which is not this conversation's address:`;
  const note = {
    id,
    ...checked({ text: paragraphs(lead, words, closing?.text), files }, config.redactInput),
  };
  await requireRoomForVisitor({ env, deployment, caller }, thread.taskId, note);
  unlessRefused(
    await retrying(() => taskOf(env, thread.taskId).perform("takeMailAsNote", ADMIN, note)),
  );
}

/** The thread that one of these addresses has a true token of. A mail whose task is gone begins another. */
async function threadNamedIn(addresses: string[], env: Env): Promise<MailThread | undefined> {
  const tokens = new Set(
    addresses.flatMap((address) => tagOf(address) ?? []).filter(taskIdOfToken),
  );
  // One mail may list thousands of addresses, and each look-up wakes an object.
  for (const token of [...tokens].slice(0, 2)) {
    const taskId = required(taskIdOfToken(token), "a token's task");
    const found = await retrying(() =>
      taskOf(env, taskId).query("threadOfToken", ADMIN, { token }),
    );
    if (!isRefusal(found)) return found;
  }
  return undefined;
}

async function requireHourlyRate(key: string, { visitors }: Config, env: Env): Promise<void> {
  const { perHour } = required(visitors, "visitors, which an email channel needs");
  unlessRefused(
    await retrying(() => gateOf(env, gateForAddress(key)).admit(key, perHour, HOUR_MS)),
  );
}
