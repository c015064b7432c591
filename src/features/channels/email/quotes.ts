// Cuts quotes and signatures from a mail. Losing a customer's words is worse than reading a quote, so each
// rule needs a clear sign, and whatever has none is kept.

/** A line longer than this is prose, and is not tried against any pattern. */
const LONGEST_MARK = 300;

const FORWARDED_SUBJECT = /^\s*(fwd?|wg|tr|rv|转发|轉寄)\s*[:：]/i;
const FORWARDED =
  /^[\s>-]*(begin )?(forwarded message|weitergeleitete nachricht|message transféré|转发的?邮件|转发邮件信息)[\s:：-]*$/i;

/** Outlook, QQ and NetEase quote with no ">". They put one of these first, or a block of headers. */
const ORIGINAL =
  /^\s*-{2,}\s*(original( message)?|replied message|ursprüngliche nachricht|message d'origine|mensaje original|原始邮件|原始郵件|回复的原邮件)\s*-{2,}\s*$/i;
const FROM = /^\s*\*?(from|von|de|от|发件人|寄件者|差出人)\s*[:：]/i;
const HEADER =
  /^\s*\*?(sent|date|to|cc|subject|gesendet|datum|an|betreff|envoyé|à|objet|enviado( el)?|para|asunto|отправлено|кому|тема|发送时间|日期|收件人|抄送|主\s*题|寄件日期|收件者|主旨|送信日時|宛先|件名)\s*[:：]/i;
const RULE = /^\s*([_-]{10,})?\s*$/;

const WROTE =
  /wrote|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|napisał|пишет|написал|写道|寫道|작성/i;
const ADDRESS = /\S@\S+\.\w/;
const TIME = /\b20\d\d\b|\d:\d\d/;

const SENT_FROM =
  /^(sent from (my \w+( \w+)?|(yahoo )?mail( for \w+)?|outlook( for \w+)?)|get outlook for \w+(\s*<\S+>)?|发自我的\s?\S+|从我的\s?\S+\s?发送|von meinem \w+ gesendet|envoyé de mon \w+)\.?$/i;
const VALEDICTION =
  /^((many )?thanks|thank you|((best|kind|warm) )?regards|best( wishes)?|cheers|(yours )?sincerely|(viele|beste) grüße|mit freundlichen grüßen|cordialement|saludos|此致|祝好|谢谢)[,.!，。！]?$/i;
const CONTACT =
  /^(((tel|phone|mobile|mob|cell|fax|e-?mail|web|[temw])[:.] ?)(\S+@\S+|(https?:\/\/|www\.)\S+|\+?[\d ()./-]{7,})|\S+@\S+|www\.\S+|\+[\d ()./-]{7,})$/i;
const PERSONS_NAME = /^\p{Lu}\p{Ll}+( \p{Lu}[\p{Ll}.'-]*){0,2}$/u;
const POSTSCRIPT = /^(p\.? ?(p\.? ?)?s|n\.?b)\b/i;

/** A mail without its quotes. */
export interface OwnWords {
  words: string;
  /** The lines below the words that look like a signature, and yet may say something. */
  closing?: { text: string; isMarked: boolean };
}

export interface Sender {
  subject: string;
  /** The sender's name, and the part of their address before the @. */
  names: string[];
  hasFiles: boolean;
  /** Our own addresses and names, if the mail is a reply. Text with no ">" is a quote only if it is from one of them. */
  repliesTo: string[];
}

export function ownWords(whole: string, { subject, names, hasFiles, repliesTo }: Sender): OwnWords {
  const lines = whole.split("\n");
  const end = startOfOriginal(lines, repliesTo);
  // What a customer forwards is what they want us to read.
  if (
    FORWARDED_SUBJECT.test(subject) ||
    lines.slice(0, end).some((line) => !isQuoted(line) && matches(FORWARDED, line))
  )
    return { words: whole };
  const { above, below } = aroundQuotes(lines.slice(0, end));
  const own = [...above, ...below];
  // What is written below a quote is no part of a signature above it.
  const signature = signatureIn(own, below.some((line) => line.trim()) ? above.length : 0, names);
  const words = joined(own.slice(0, signature?.at));
  // With nothing left, the sender must have written within the quote, unless they only sent a file.
  if (!words) return { words: hasFiles ? "" : whole };
  if (!signature || signature.isCertain) return { words };
  return {
    words,
    closing: { text: joined(own.slice(signature.at)), isMarked: signature.isMarked },
  };
}

const joined = (lines: string[]): string =>
  lines
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();

const matches = (pattern: RegExp, line = ""): boolean =>
  line.length <= LONGEST_MARK && pattern.test(line);
const isQuoted = (line = ""): boolean => line.startsWith(">");

/** The line from which all is an earlier mail that is quoted with no ">". */
function startOfOriginal(lines: string[], ours: string[]): number {
  let start = lines.findIndex((line, at) => {
    if (matches(ORIGINAL, line)) return true;
    if (!ours.some((name) => line.toLowerCase().includes(name.toLowerCase()))) return false;
    if (matches(FROM, line))
      return lines.slice(at + 1, at + 9).filter((next) => matches(HEADER, next)).length >= 2;
    const isCertain = [WROTE, ADDRESS, TIME, /[:：]\s*$/].every((sign) => matches(sign, line));
    return isCertain && !isQuoted(line) && !isQuoted(nextFilled(lines, at));
  });
  if (start < 0) return lines.length;
  while (start > 0 && matches(RULE, lines[start - 1])) start--;
  return start;
}

const nextFilled = (lines: string[], at: number): string | undefined =>
  lines.slice(at + 1, at + 5).find((line) => line.trim());

/** Whether a line says who wrote the quote below it. A customer's own "Your colleague wrote:" has no address and no time. */
const isAttribution = (line: string): boolean =>
  matches(/[:：]\s*$/, line) &&
  matches(TIME, line) &&
  (matches(ADDRESS, line) || matches(WROTE, line));

/** Drops the lines that begin with ">", from the first attribution on. What is written between them stays. */
function aroundQuotes(lines: string[]): { above: string[]; below: string[] } {
  for (const [at, line] of lines.entries()) {
    if (!isQuoted(line) && !isQuoted(nextFilled(lines, at))) continue;
    const before = lines[at - 1] ?? "";
    // Gmail wraps a long attribution, and its time is then on the first of the two lines.
    const isWrapped =
      !matches(TIME, line) &&
      matches(/^[> ]*(on|am|le|el|em|il|op|在)\s/i, before) &&
      isAttribution(`${before} ${line}`);
    if (isWrapped || isAttribution(line))
      return {
        above: lines.slice(0, isWrapped ? at - 1 : at),
        below: lines.slice(at + 1).map((each) => (isQuoted(each) ? "" : each)),
      };
  }
  return { above: lines, below: [] };
}

/** A signature has at most this many lines, with the legal notice that some companies add. */
const SIGNATURE_LINES = 30;

/** Where a signature begins, from the line `from` on. It `isCertain` if it has nothing but a name and ways to reach them. */
function signatureIn(
  lines: string[],
  from: number,
  names: string[],
): { at: number; isMarked: boolean; isCertain: boolean } | undefined {
  const filled = lines.flatMap((line, at) =>
    line.trim() ? { at, text: line.trim(), isMarked: line === "-- " } : [],
  );
  const tail = filled
    .slice(Math.max(1, filled.length - SIGNATURE_LINES))
    .filter(({ at }) => at >= from);
  const known = names
    .flatMap((name) => [name, ...name.split(" ", 1)])
    .map((name) => name.toLowerCase());
  const isName = (text: string): boolean => known.includes(text.toLowerCase());
  const first = tail.findIndex(({ text, isMarked }, at) => {
    const rest = tail.slice(at + 1).map((line) => line.text);
    if (rest.some((line) => POSTSCRIPT.test(line))) return false;
    if (isMarked) return true;
    if (matches(VALEDICTION, text)) return rest.slice(0, 1).some(isName);
    // A name alone may be an answer, as to "Whose order is it?", so it is a signature only as the last line.
    return (
      (matches(SENT_FROM, text) || isName(text)) && rest.every((line) => matches(SENT_FROM, line))
    );
  });
  const start = tail[first];
  const isDetail = ({ text }: { text: string }, line: number): boolean =>
    isName(text) ||
    (line === 0 && matches(PERSONS_NAME, text)) ||
    [VALEDICTION, CONTACT, SENT_FROM].some((pattern) => matches(pattern, text));
  return start && { ...start, isCertain: tail.slice(first + 1).every(isDetail) };
}
