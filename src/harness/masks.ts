// The built-in masks. Each takes what it names and nothing beside it. Every repetition in these
// patterns is bounded, so each scans in linear time.

import issuersOf from "credit-card-type";
import { SPACED_LETTER, UNSPACED_LETTER } from "../search/terms.ts";

/** A service may quote JSON within text, where the letter of `\n` is no part of the next word. */
const AFTER_ESCAPE = "(?<=\\\\[nrt])";

const LOCAL_PART = `(?!(?<=\\\\)[nrt])[${SPACED_LETTER}\\d_][${SPACED_LETTER}\\d._%+'\\-]{0,63}|${UNSPACED_LETTER}{1,64}`;
const DOMAIN = [
  `(?:[${SPACED_LETTER}\\d\\-]{1,63}\\.){1,8}(?:xn--[a-z\\d]{1,59}|${SPACED_LETTER}{2,63})`,
  `(?:${UNSPACED_LETTER}{1,63}\\.){1,8}(?:[a-zA-Z]{2,63}|${UNSPACED_LETTER}{2,3})`,
].join("|");
const EMAIL = new RegExp(`(?:${LOCAL_PART})@(?:${DOMAIN})`, "gv");

/** A number is part of a longer id, or of a fraction, if one of these adjoins it. */
const NUMBER_START = `(?:${AFTER_ESCAPE}|(?<!\\w|\\w-|\\d\\.))`;
const NUMBER_END = "(?!\\w|-\\w|\\.\\d)";

const DIGIT_GROUPS = new RegExp(
  `${NUMBER_START}\\d{4,19}${NUMBER_END}(?: \\d{1,19}${NUMBER_END}){0,40}|${NUMBER_START}\\d{4}(?:-\\d{1,6}){2,4}${NUMBER_END}`,
  "g",
);
/** People also type a card with other marks between its groups, or in full-width digits. */
const TYPED_GAP = "[\\p{Zs}\\t\\p{Pd}.]{1,3}";
const TYPED_GROUPS = new RegExp(
  `${NUMBER_START}(?<![０-９])(?:[\\d０-９]{4}(?:${TYPED_GAP}[\\d０-９]{3,6}){2,4}|[０-９]{13,19})(?![０-９])${NUMBER_END}`,
  "gu",
);

/** Nothing but a phone number is written in these forms. */
const PLAIN_PHONES = [
  "\\+\\d(?:[ .()-]{0,2}\\d){7,14}",
  "(?:1[ .-])?(?:\\(\\d{3}\\) ?|\\d{3}[ .-])\\d{3}[ .-]\\d{4}", // North America
  "1[3-9]\\d(?:\\d{8}|[ -]\\d{4}[ -]\\d{4})", // China's mobiles
];

/** One more digit. A group after the first has at least two, so a count that follows is left out. */
const NEXT_DIGIT = "(?:(?:[ -](?=\\d\\d))?\\d)";
const AREA_GAP = "(?: [/-] |[ /-])";
/** Dates, and the groups of four in an IBAN or a voucher, may begin with a zero too. */
const NO_DATE_OR_CODE =
  "(?!\\d\\d[ /-]\\d\\d[ /-](?:19|20)\\d\\d|\\d\\d-\\d\\d-\\d\\d |\\d{4}[ -]\\d{4}[ -]\\d{4}|(?<=[A-Z\\d]{4} )\\d{4} \\d{4}\\b)";

/** A trunk zero and an area code, and then the rest of a number with this many digits in all. */
function withAreaCode(least: number, most: number, gap = AREA_GAP): string {
  const forms = [1, 2, 3, 4, 5].map((digits) => {
    const area = `0[1-9]\\d{${digits - 1}}`;
    const rest = `\\d\\d${NEXT_DIGIT}{${least - digits - 3},${most - digits - 3}}`;
    return `(?:\\(${area}\\) ?|${area}${gap})${rest}`;
  });
  return `${NO_DATE_OR_CODE}(?:${forms.join("|")})`;
}

/** An id might be written in these forms. The usual lengths come first, to spare a number that follows. */
const LIKELY_PHONES = [
  withAreaCode(10, 11),
  withAreaCode(12, 12),
  withAreaCode(9, 9, "[ /]"), // With a hyphen, it would be an American postcode.
  "0[1-9](?:\\.\\d\\d){4}", // France
  "0[1-9]\\d{9}|0[467]\\d{8}|01[5-7]\\d{9}", // The commonest forms, with no gaps
  `${NO_DATE_OR_CODE}00 ?[1-9]\\d{0,2}(?: ?\\(0\\) ?|[ .-])\\d(?:[ .-]?\\d){7,11}`,
  "00(?:[2-9]\\d{10,12}|1[2-9]\\d\\d[2-9]\\d{6})",
  "[6-9]\\d{4}[ -]\\d{5}", // India's mobiles
  "[6-9]\\d\\d(?: \\d\\d){3}", // Spain
  "\\(\\d\\d\\) ?9?\\d{4}[ -]\\d{4}", // Brazil
  "8 ?(?:\\(\\d{3}\\) ?|\\d{3} )\\d{3}[ -]\\d\\d[ -]\\d\\d", // Russia
];

const labelled = (words: string): string =>
  `(?:${words})(?: number| no\\.?| id)?(?: is)?[ :=#"]{0,4}`;
const ID_LABEL = labelled(
  "#|\\b(?:[Oo]rders?|[Ii]nvoice|[Tt]racking|[Rr]ef(?:erence)?|[Aa]ccount|ISBN|SKU|UPC)|订单号?",
);
const PHONE_LABEL = labelled(
  "[Pp]hone|[Mm]obile|\\b[Tt]el\\.?|Whats[Aa]pp|(?:[Cc]all|[Rr]ing) me (?:on|at)",
);

const PHONE_FORMS = [
  ...PLAIN_PHONES,
  `(?<!${ID_LABEL})(?:${LIKELY_PHONES.join("|")})`,
  // Bare digits with no trunk zero look like any order number, unless the text says what they are.
  `(?<=${PHONE_LABEL})\\d{8,12}`,
];
const PHONE = new RegExp(
  `(?=[\\d+(])${NUMBER_START}(?<!\\+)(?:${PHONE_FORMS.join("|")})${NUMBER_END}`,
  "g",
);

export const MASKS = {
  email: (text: string): string => (text.includes("@") ? text.replace(EMAIL, "[email]") : text),
  card: (text: string): string =>
    text.replace(DIGIT_GROUPS, maskCards).replace(TYPED_GROUPS, maskTypedCard),
  phone: maskPhones,
};

/** Full-width digits, and other spaces and dashes, are read as plain ones. Each keeps its place. */
function maskPhones(text: string): string {
  const plain = text
    .replace(/[０-９＋（）\u00A0\u2009\u202F\u3000]/g, (mark) => mark.normalize("NFKC"))
    .replace(/(?<=\d)[\u2010-\u2013\u2212－ー](?=\d)/g, "-");
  let masked = "";
  let from = 0;
  for (const { 0: number, index } of plain.matchAll(PHONE)) {
    masked += `${text.slice(from, index)}[phone]`;
    from = index + number.length;
  }
  return masked + text.slice(from);
}

/** A card's number may have other numbers beside it, such as its expiry or a second card. */
function maskCards(run: string): string {
  if (run.includes("-")) return isCard(run.replaceAll("-", "")) ? "[card]" : run;
  const groups = run.split(" ");
  for (const [from, first] of groups.entries()) {
    // A card is written whole, or in groups of which the first has four or eight digits.
    const counts = [4, 8].includes(first.length) ? [2, 3, 4, 5] : [1];
    const count = counts.find((each) => isCard(groups.slice(from, from + each).join("")));
    if (count) groups.splice(from, count, "[card]");
  }
  return groups.join(" ");
}

function maskTypedCard(run: string): string {
  const digitsIn = (text: string): string => text.normalize("NFKC").replace(/\D/g, "");
  // The card's security code may follow it.
  const [, card = "", code = ""] = /^(.*)(\p{Zs}+\d{3,4})$/u.exec(run) ?? [];
  if (isCard(digitsIn(card))) return `[card]${code}`;
  return isCard(digitsIn(run)) ? "[card]" : run;
}

function isCard(digits: string): boolean {
  if (!/^\d{13,19}$/.test(digits)) return false;
  const luhnSum = [...digits].reverse().reduce((sum, digit, place) => {
    const weighted = Number(digit) * (1 + (place % 2));
    return sum + (weighted > 9 ? weighted - 9 : weighted);
  }, 0);
  return (
    luhnSum % 10 === 0 && issuersOf(digits).some(({ lengths }) => lengths.includes(digits.length))
  );
}
