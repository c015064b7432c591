// Finds the things in a text that a model must not have made up.

import { identifiersIn } from "../../harness/context/identifiers.ts";
import { EMAIL, LINK, trimLink } from "../../search/literals.ts";

/** A Markdown link's target counts whatever it looks like, since a client may follow it. */
const TARGET = /\]\(\s*<?([^\s)>]+)/g;

/** Such as "24-hour", "3-5-day", "100kg" and "128GB". A short run of digits tells the last two from a code. */
const NUMBER_WITH_UNIT =
  /^(\d+(-\d+)?(-[A-Za-z][a-z]+)+|\d{1,4}(-\d{1,4})?([a-z]+|[AP]M|[KMGT]B|USD|EUR))$/;

export function linksIn(text: string): string[] {
  const written = Array.from(text.matchAll(LINK), ([link]) => trimLink(link));
  const targets = Array.from(text.matchAll(TARGET), ([, target = ""]) => target);
  return [
    ...written,
    ...targets.filter((target) => !written.some((link) => link.startsWith(trimLink(target)))),
  ];
}

export function idsIn(given: string): string[] {
  const text = given.normalize("NFKC");
  // Markdown may put `_` around an id.
  const words = identifiersIn(text.replace(EMAIL, " "), Infinity).map((word) =>
    word.replace(/^[_-]+|[_-]+$/g, ""),
  );
  return [...(text.match(EMAIL) ?? []), ...words.filter((word) => !NUMBER_WITH_UNIT.test(word))];
}
