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
const PHONE = new RegExp(
  `${NUMBER_START}(?<!\\+)(?:\\+\\d(?:[ .()-]{0,2}\\d){7,14}|(?:\\(\\d{3}\\) ?|\\d{3}[ .-])\\d{3}[ .-]\\d{4}|1[3-9]\\d{9})${NUMBER_END}`,
  "g",
);

export const MASKS = {
  email: (text: string): string => (text.includes("@") ? text.replace(EMAIL, "[email]") : text),
  card: (text: string): string =>
    text.replace(DIGIT_GROUPS, maskCards).replace(TYPED_GROUPS, maskTypedCard),
  phone: (text: string): string => text.replace(PHONE, "[phone]"),
};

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
