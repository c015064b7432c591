const HINTS: DurableObjectLocationHint[] = [
  "wnam",
  "enam",
  "sam",
  "weur",
  "eeur",
  "apac",
  "apac-ne",
  "apac-se",
  "oc",
  "afr",
  "me",
];

/** The location hint that a value of `TROIKA_LOCATION` names, if it names one. */
export const locationHintOf = (value: unknown): DurableObjectLocationHint | undefined =>
  HINTS.find((hint) => hint === value);

/** Says what is wrong with a value of `TROIKA_LOCATION`. An empty one counts as not set. */
export function locationProblem(value: unknown): string | undefined {
  if (value === undefined || value === "" || locationHintOf(value)) return undefined;
  return `${JSON.stringify(value)} is not one of Cloudflare's location hints. Choose from: ${HINTS.join(", ")}.`;
}
