// Writes how a tool signs in.

import { literal } from "../../src/expr/template.ts";
import type { Draft } from "./draft.ts";
import { variableNameOf } from "./names.ts";
import type { Scheme } from "./operations.ts";

export interface SigningIn {
  /** The variable that holds a bearer token, in place of whatever the document says. */
  bearer?: string;
}

export function addSecurity(draft: Draft, { bearer }: SigningIn): void {
  const { operation, headers, warn } = draft;
  if (bearer) return void Object.assign(headers, { Authorization: `Bearer \${env.${bearer}}` });
  const [way] = operation.security.toSorted((one, other) => effortOf(one) - effortOf(other));
  if (!way) {
    warn("the document names no credential for it. If it needs one, give --bearer");
    return;
  }
  for (const scheme of way) addScheme(scheme, draft);
}

/** The kinds of credential that a tool can send, from the least work for its owner to the most. */
const KINDS = ["apiKey", "bearer", "basic", "oauth2", "openIdConnect"];

const kindOf = ({ definition: { type, scheme } }: Scheme): string =>
  type === "http" ? String(scheme).toLowerCase() : String(type);

function effortOf(way: Scheme[]): number {
  const places = way.map((scheme) => KINDS.indexOf(kindOf(scheme)));
  // A key and a bearer token are as easy, so the document's order decides between them.
  return places.includes(-1) ? KINDS.length : Math.max(KINDS.indexOf("bearer"), ...places);
}

function addScheme(scheme: Scheme, { headers, query, warn }: Draft): void {
  const { name, definition } = scheme;
  const kind = kindOf(scheme);
  const variable = variableNameOf(name);
  const secret = `\${env.${variable}}`;
  if (!KINDS.includes(kind)) {
    const reason = definition.type ? `a tool cannot sign in with ${kind}` : "it is not defined";
    warn(`the credential ${name} is left out, since ${reason}`);
    return;
  }
  if (kind === "apiKey") {
    const field = String(definition.name);
    if (definition.in !== "cookie") (definition.in === "query" ? query : headers)[field] = secret;
    else headers.Cookie = [headers.Cookie ?? [], `${literal(field)}=${secret}`].flat().join("; ");
    return;
  }
  if (headers.Authorization) {
    warn(`the credential ${name} is left out, since another has the header Authorization`);
    return;
  }
  headers.Authorization = `${kind === "basic" ? "Basic" : "Bearer"} ${secret}`;
  if (kind === "basic") warn(`set ${variable} to USER:PASSWORD in base64`);
  else if (kind !== "bearer") warn(`set ${variable} to an access token, which nothing will renew`);
}
