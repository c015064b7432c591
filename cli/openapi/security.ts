// Writes how a tool signs in.

import { literal } from "../../src/expr/template.ts";
import type { JsonObject } from "../../src/util/json.ts";
import type { Draft } from "./draft.ts";
import { configNameOf, variableNameOf } from "./names.ts";
import { objectAt, type Scheme } from "./operations.ts";

export interface SigningIn {
  /** The variable that holds a bearer token, in place of whatever the document says. */
  bearer?: string;
  /** The config's `credentials`, which gains each OAuth client that a tool needs. */
  credentials: JsonObject;
}

export function addSecurity(draft: Draft, { bearer, credentials }: SigningIn): void {
  const { operation, headers, warn } = draft;
  if (bearer) return void Object.assign(headers, { Authorization: `Bearer \${env.${bearer}}` });
  const [way] = operation.security.toSorted((one, other) => effortOf(one) - effortOf(other));
  if (!way) {
    warn("the document names no credential for it. If it needs one, give --bearer");
    return;
  }
  for (const scheme of way) addScheme(scheme, draft, credentials);
}

/** The kinds of credential that a tool can send, from the least work for its owner to the most. */
const KINDS = ["apiKey", "bearer", "clientCredentials", "basic", "oauth2", "openIdConnect"];

function kindOf({ definition: { type, scheme, flows } }: Scheme): string {
  if (objectAt(objectAt(flows).clientCredentials).tokenUrl) return "clientCredentials";
  return type === "http" ? String(scheme).toLowerCase() : String(type);
}

function effortOf(way: Scheme[]): number {
  const places = way.map((scheme) => KINDS.indexOf(kindOf(scheme)));
  // The first three are as easy as each other, so the document's order decides between them.
  return places.includes(-1)
    ? KINDS.length
    : Math.max(KINDS.indexOf("clientCredentials"), ...places);
}

function addScheme(scheme: Scheme, draft: Draft, credentials: JsonObject): void {
  const { headers, query, warn } = draft;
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
  if (kind === "clientCredentials") {
    headers.Authorization = `Bearer \${credentials.${addClient(scheme, draft, credentials)}}`;
    return;
  }
  headers.Authorization = `${kind === "basic" ? "Basic" : "Bearer"} ${secret}`;
  if (kind === "basic") warn(`set ${variable} to USER:PASSWORD in base64`);
  else if (kind !== "bearer") warn(`set ${variable} to an access token, which nothing will renew`);
}

/** Returns the client's name. Its tools share one token, which needs the scopes of them all. */
function addClient(scheme: Scheme, { baseUrl }: Draft, credentials: JsonObject): string {
  const [name, variable] = [configNameOf(scheme.name), variableNameOf(scheme.name)];
  const written = String(objectAt(objectAt(scheme.definition.flows).clientCredentials).tokenUrl);
  const { scope = "" } = objectAt(credentials[name]);
  const scopes = new Set([...String(scope).split(" "), ...scheme.scopes].filter(Boolean));
  credentials[name] = {
    tokenUrl: resolved(String(literal(written)), baseUrl),
    clientId: `\${env.${variable}_CLIENT_ID}`,
    clientSecret: `\${env.${variable}_CLIENT_SECRET}`,
    ...(scopes.size > 0 && { scope: [...scopes].join(" ") }),
  };
  return name;
}

/** A relative address is relative to the API's, which may itself begin with a variable. */
function resolved(url: string, baseUrl: string): string {
  if (URL.canParse(url)) return url;
  if (URL.canParse(baseUrl)) return new URL(url, `${baseUrl}/`).href;
  return url.startsWith("/") ? baseUrl.replace(/\/.*/, "") + url : `${baseUrl}/${url}`;
}
