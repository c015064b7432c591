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
const CONTACT = /^(\S+[:.] ?)?(\S+@\S+|(https?:\/\/|www\.)\S+|\+?[\d ()./-]{7,})$/;
const TITLE = /^\p{Lu}[\p{L}.'-]*([ ,|&]+(\p{Lu}[\p{L}.'-]*|of|at|and))+$/u;

export interface Sender {
  subject: string;
  name: string;
  hasFiles: boolean;
}

export function ownWords(whole: string, { subject, name, hasFiles }: Sender): string {
  const lines = whole.split("\n");
  const end = startOfOriginal(lines);
  // What a customer forwards is what they want us to read.
  if (
    FORWARDED_SUBJECT.test(subject) ||
    lines.slice(0, end).some((line) => !isQuoted(line) && matches(FORWARDED, line))
  )
    return whole;
  const words = withoutSignature(withoutQuotes(lines.slice(0, end)), name)
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
  // With nothing left, the sender must have written within the quote, unless they only sent a file.
  return words || (hasFiles ? "" : whole);
}

const matches = (pattern: RegExp, line = ""): boolean =>
  line.length <= LONGEST_MARK && pattern.test(line);
const isQuoted = (line = ""): boolean => line.startsWith(">");

/** The line from which all is an earlier mail that is quoted with no ">". */
function startOfOriginal(lines: string[]): number {
  let start = lines.findIndex((line, at) => {
    if (matches(ORIGINAL, line)) return true;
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
function withoutQuotes(lines: string[]): string[] {
  for (const [at, line] of lines.entries()) {
    if (!isQuoted(line) && !isQuoted(nextFilled(lines, at))) continue;
    const before = lines[at - 1] ?? "";
    // Gmail wraps a long attribution, and its time is then on the first of the two lines.
    const isWrapped =
      !matches(TIME, line) &&
      matches(/^[> ]*(on|am|le|el|em|il|op|在)\s/i, before) &&
      isAttribution(`${before} ${line}`);
    if (isWrapped || isAttribution(line))
      return [
        ...lines.slice(0, isWrapped ? at - 1 : at),
        ...lines.slice(at + 1).map((each) => (isQuoted(each) ? "" : each)),
      ];
  }
  return lines;
}

/** A signature has at most this many lines. */
const SIGNATURE_LINES = 12;

function withoutSignature(given: string[], name: string): string[] {
  const filled = given.flatMap((line, at) =>
    line.trim() ? { at, text: line.trim(), isMark: line === "-- " } : [],
  );
  const tail = filled.slice(Math.max(1, filled.length - SIGNATURE_LINES));
  const names = [name, name.split(" ")[0]].map((each) => each?.toLowerCase());
  const isName = (text: string): boolean => names.includes(text.toLowerCase());
  const isDetail = ({ text }: { text: string }): boolean =>
    isName(text) || [CONTACT, TITLE, SENT_FROM].some((pattern) => matches(pattern, text));
  const first = tail.find(({ text, isMark }, at) => {
    const rest = tail.slice(at + 1);
    if (isMark) return !rest.some((line) => /^p\.?s\b/i.test(line.text));
    if (matches(VALEDICTION, text))
      return rest.length === 0 ? false : isName(rest[0]?.text ?? "") && rest.every(isDetail);
    // A name alone may be an answer, as to "Whose order is it?", so it is a signature only as the last line.
    return (
      (matches(SENT_FROM, text) || isName(text)) &&
      rest.every((line) => matches(SENT_FROM, line.text))
    );
  });
  return given.slice(0, first?.at);
}
