export type MailAddress = {
  to: string;
  subject: string;
  /** The ids of the mails before, oldest first. */
  references: string[];
  /** A hash of how the sender last closed a mail. What they put there again is their signature. */
  closing?: string;
};

/** It allows nothing that could end a header, or add a second recipient. */
export const isAddress = (text: string): boolean =>
  text.length <= 254 && /^[\w.!#$%&'*+/=?^`{|}~-]{1,64}@[a-z\d-]+(\.[a-z\d-]+)+$/i.test(text);

/** An address with no `+tag`, since all of those reach one mailbox. Gmail also ignores dots. */
export function mailboxOf(address: string): string {
  const [local = "", domain = ""] = address.toLowerCase().split("@");
  const [name = ""] = local.split("+", 1);
  return /^(gmail|googlemail)\.com$/.test(domain)
    ? `${name.replaceAll(".", "")}@gmail.com`
    : `${name}@${domain}`;
}

export const tagOf = (address: string): string | undefined =>
  /^[^+@]*\+([^@]*)@/.exec(address.toLowerCase())?.[1];

/** Cloudflare refuses a header's value of over 2,048 bytes. A mail program needs the first id, and the latest. */
export function referencesWithin(ids: string[]): string[] {
  const [first, ...later] = [...new Set(ids)].filter((id) => /^<[!-;=?-~]{1,250}>$/.test(id));
  return first ? [first, ...later.slice(-6)] : [];
}
