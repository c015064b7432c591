import { asHeaderValue } from "../../src/util/header.ts";
import { credential, dropCredential } from "./session.ts";

export type Result<Value> =
  { ok: true; value: Value } | { ok: false; message: string; status?: number };

export interface Sending {
  body?: unknown;
  /** In place of `body`. */
  yaml?: string;
  /** Of the config. The request is refused if another is current. */
  version?: string;
  /** The user to act for. */
  as?: string;
  /** Requests that share this key take effect only once. */
  once?: string;
  signal?: AbortSignal;
}

/** The API's paths begin beside the console's page, wherever the app is mounted. */
export const urlOf = (path: string): string => new URL(`.${path}`, location.href).href;

export const UNREACHABLE = "The server could not be reached.";

async function open(
  method: string,
  path: string,
  { body, yaml, version, as, once, signal }: Sending = {},
): Promise<Result<Response>> {
  const key = credential();
  const headers = {
    accept: "application/json",
    authorization: asHeaderValue(`Bearer ${key}`),
    "content-type": yaml === undefined ? "application/json" : "application/yaml",
    ...(version && { "if-match": `"${version}"` }),
    ...(as && { "troika-user": asHeaderValue(as) }),
    ...(once && { "idempotency-key": once }),
  };
  const sent = fetch(urlOf(path), { method, headers, body: yaml ?? JSON.stringify(body), signal });
  const response = await sent.catch(() => undefined);
  if (!response) return { ok: false, message: UNREACHABLE };
  if (response.ok) return { ok: true, value: response };

  // A proxy's error is not in the API's shape.
  const refusal = await response.json().catch(() => undefined);
  const message = refusal?.error?.message ?? `The server answered ${response.status}.`;
  if (response.status === 401 && key === credential()) dropCredential(message);
  return { ok: false, message, status: response.status };
}

export async function send<Value>(
  method: string,
  path: string,
  sending?: Sending,
): Promise<Result<Value>> {
  const opened = await open(method, path, sending);
  if (!opened.ok) return opened;
  if (opened.value.status === 204) return { ok: true, value: undefined as Value };
  return opened.value.json().then(
    (value: Value) => ({ ok: true, value }),
    () => ({ ok: false, message: UNREACHABLE }),
  );
}

export async function fileOf(taskId: string, fileId: string): Promise<Blob | undefined> {
  const file = await download(`${taskPath(taskId)}/files/${fileId}`);
  return file.ok ? file.value : undefined;
}

export async function download(path: string): Promise<Result<Blob>> {
  const opened = await open("GET", path);
  const blob = opened.ok && (await opened.value.blob().catch(() => undefined));
  if (blob) return { ok: true, value: blob };
  return opened.ok ? { ok: false, message: UNREACHABLE } : opened;
}

export type Query = Record<string, string | number | null | undefined>;

/** Leaves out what is empty. */
export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]) =>
    value ? [[name, String(value)]] : [],
  );
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

export const taskPath = (id: string): string => `/v1/tasks/${encodeURIComponent(id)}`;
export const agentPath = (name: string): string => `/v1/agents/${encodeURIComponent(name)}`;
export const userPath = (id: string): string => `/v1/users/${encodeURIComponent(id)}`;
export const basePath = (name: string): string => `/v1/knowledge/${encodeURIComponent(name)}`;
