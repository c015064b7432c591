import type { Caller } from "../task/access.ts";

/** The mark is on the object, and not in a header, so that no request from outside can bear it. */
const callers = new WeakMap<Request, Caller>();

/** Marks a request as coming from code in the same Worker, which needs no credential. */
export function markLocal(request: Request, caller: Caller): Request {
  callers.set(request, caller);
  return request;
}

export const localCallerOf = (request: Request): Caller | undefined => callers.get(request);
