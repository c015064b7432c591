import type { Json } from "../../util/json.ts";

const LONGEST_CONFIRMATION = 200;

/** The Greek question mark is among these, though it looks like a semicolon. */
const QUESTION_MARK = /[?？﹖¿؟⁇⁈⁉‽❓❔\u037E]/u;

/** An emoticon such as :( is only punctuation, but it shows that a yes is not meant. */
const FROWN = /[:;]'?-?[([/\\|]/;

/** Text in one case and width, with one space wherever it had punctuation or white space. */
const plain = (text: string): string =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\p{P}\s~]+/gu, " ")
    .trim();

/** Whether a message is nothing but confirming words, as "Yes, go ahead." is, and asks nothing. */
export function isConfirmation(message: Json | undefined, confirmWords: string[]): boolean {
  if (typeof message !== "string" || message.length > LONGEST_CONFIRMATION) return false;
  const text = plain(message);
  if (text === "" || QUESTION_MARK.test(message) || FROWN.test(message)) return false;
  const words = confirmWords.map(plain).filter(Boolean);
  // These are the places up to which the text is known to be confirming words. A loop over a set also
  // visits what is added to it meanwhile.
  const reached = new Set([0]);
  for (const from of reached) {
    for (const word of words.filter((each) => text.startsWith(each, from))) {
      const end = from + word.length;
      reached.add(text[end] === " " ? end + 1 : end);
    }
  }
  return reached.has(text.length);
}
