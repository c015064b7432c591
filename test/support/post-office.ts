// Mail to and from the Worker. The binding refuses what Cloudflare's docs say that it refuses, which the local one lets pass.

export const SHOP = "help@shop.example";

const ALLOWED_HEADER = /^(in-reply-to|references|auto-submitted|x-[\w-]+)$/i;

export class PostOffice {
  readonly sent = [];
  /** Is given each mail first. It may give an error's code to refuse the mail with. */
  before = (_mail): string | undefined => undefined;
  /** Is given each mail that has been taken. */
  after = (_mail): void => {};
  readonly #faults: string[];
  #letters = 0;

  constructor(faults: string[]) {
    this.#faults = faults;
  }

  bindingFor(isAlive = () => true) {
    return { send: async (mail) => (isAlive() ? this.#send(mail) : new Promise(() => {})) };
  }

  sentTo(address: string) {
    return this.sent.filter(({ to }) => to === address);
  }

  /** A mail in plain text. An attachment is its name, type, bytes and any further headers. `sender` is the envelope's. */
  letter(
    from: string,
    text: string,
    { to = SHOP, sender = from, subject = "My order", headers = {}, attachments = [] } = {},
  ) {
    const id = `<${++this.#letters}@customer.example>`;
    const head = {
      From: from,
      To: to,
      Subject: subject,
      "Message-ID": id,
      "Content-Type": "text/plain; charset=utf-8",
      ...headers,
    };
    const parts = attachments.map(
      ([name, type, data, more = ""]) =>
        `Content-Type: ${type}; name="${name}"\r\n${more}Content-Transfer-Encoding: base64\r\n\r\n${data.toString("base64")}`,
    );
    const mixed = [`Content-Type: ${head["Content-Type"]}\r\n\r\n${text}`, ...parts].map(
      (part) => `--cut\r\n${part}\r\n`,
    );
    if (parts.length > 0) head["Content-Type"] = "multipart/mixed; boundary=cut";
    const body = parts.length > 0 ? `${mixed.join("")}--cut--` : text;
    const lines = Object.entries(head).map(([name, value]) => `${name}: ${value}`);
    return { id, sender, to, raw: [...lines, "", body].join("\r\n") };
  }

  /** What a mail program sends when its owner presses Reply, and writes above the quote. */
  replyTo(mail, text: string, { from = mail.to, headers = {}, ...more } = {}) {
    const quote = `On 2 Mar 2026 at 09:14, Shop <${SHOP}> wrote:\n${mail.text.replace(/^/gm, "> ")}`;
    const thread = {
      "In-Reply-To": mail.id,
      References: `${mail.headers.References ?? ""} ${mail.id}`,
    };
    return this.letter(from, `${text}\n\n${quote}`, {
      to: mail.replyTo ?? SHOP,
      subject: mail.subject,
      headers: { ...thread, ...headers },
      ...more,
    });
  }

  #send(mail) {
    const problem = problemWith(mail);
    if (problem) this.#faults.push(`Cloudflare would refuse a mail: ${problem}`);
    const code = problem ? "E_VALIDATION_ERROR" : this.before(mail);
    if (code) throw Object.assign(new Error(`It was refused for ${mail.to}.`), { code });
    const taken = { ...mail, id: `<${this.sent.length}@cloudflare.example>` };
    this.sent.push(taken);
    this.after(taken);
    return { messageId: taken.id };
  }
}

function problemWith({
  to,
  replyTo = "",
  subject,
  text,
  html,
  headers,
  attachments,
}): string | undefined {
  const [name] = Object.keys(headers).filter((each) => !ALLOWED_HEADER.test(each));
  if (name) return `the header ${name} is not allowed`;
  const lines = [
    to,
    replyTo,
    subject,
    ...Object.values(headers),
    ...attachments.map(({ filename }) => filename),
  ];
  if (lines.some((line) => /[\r\n]/.test(line))) return "a header has a line break";
  if (Object.values(headers).some((value) => !value || Buffer.byteLength(value) > 2048))
    return "a header is empty or too long";
  if (!subject || subject.length > 998) return "its subject is empty or too long";
  if (replyTo.indexOf("@") > 64) return "its Reply-To is too long";
  if (!text || !html) return "it lacks a part";
  const bytes = attachments.reduce(
    (sum, { content }) => sum + content.length,
    Buffer.byteLength(text + html),
  );
  return (bytes * 4) / 3 > 5 * 2 ** 20 ? "it is over 5 MiB" : undefined;
}
