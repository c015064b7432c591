import { messageOf } from "../util/json.ts";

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

const JURISDICTIONS = ["eu", "us", "fedramp", "fedramp-high"];

/** Says what is wrong with a value of `TROIKA_JURISDICTION`. An empty one counts as not set. */
export function jurisdictionProblem(value: unknown): string | undefined {
  if (value === undefined || value === "" || JURISDICTIONS.includes(value as string))
    return undefined;
  return `${JSON.stringify(value)} is not one of Cloudflare's jurisdictions. Choose from: ${JURISDICTIONS.join(", ")}.`;
}

/** A wrong value throws, so that nothing is ever stored outside. */
export function withinJurisdiction(
  namespace: DurableObjectNamespace,
  value: unknown,
): DurableObjectNamespace {
  if (!value) return namespace;
  try {
    return namespace.jurisdiction(value as DurableObjectJurisdiction);
  } catch (thrown) {
    // A local workerd has no jurisdictions. It is asked, since a build's NODE_ENV may be anything, also in a deploy.
    if (messageOf(thrown).includes("not implemented in workerd")) return namespace;
    throw thrown;
  }
}
