// The Worker reads the time, sets timers and makes ids through globals. A run replaces those, so that
// nothing in it depends on the machine.

import { AsyncLocalStorage } from "node:async_hooks";
import { createHmac } from "node:crypto";
import type { FakeClock } from "../../../src/testing/clock.ts";
import type { Simulation } from "../simulation.ts";

/** Says which instance's code is running, since a crash must silence its timers and its logs. */
export const running = new AsyncLocalStorage<{
  clock: Pick<FakeClock, "after">;
  isAlive(): boolean;
}>();

const hasCrashed = (): boolean => running.getStore()?.isAlive() === false;

export const never = (): Promise<never> => new Promise(() => {});

/** Replaces the globals, and returns a function that puts them back. Lines that are logged go to `log`. */
export function replaceGlobals({ clock, dice, world }: Simulation, log: (line: unknown) => void) {
  const hex = () => dice.between(0, 0xffffffff).toString(16).padStart(8, "0");
  const randomUUID = () =>
    (hex() + hex() + hex() + hex()).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  // Code that a crash has left behind still runs in Node, but nothing that it sends may arrive.
  const fetch = (input, init) => (hasCrashed() ? never() : world.fetch(input, init));
  const logIfAlive = (line) => hasCrashed() || log(line);
  const restorers = [
    replace(globalThis, { Date: dateOn(clock), fetch, FixedLengthStream, ...timersOn(clock) }),
    replace(Math, { random: dice.random }),
    replace(crypto, { randomUUID }),
    replace(crypto.subtle, SYNCHRONOUS_HMAC),
    replace(console, { log: logIfAlive, error: logIfAlive }),
  ];
  return () => {
    for (const restore of restorers) restore();
  };
}

function replace(target: object, replacements: object): () => void {
  const originals = Object.keys(replacements).map((name) => [name, target[name]]);
  Object.assign(target, replacements);
  return () => void Object.assign(target, Object.fromEntries(originals));
}

function dateOn(clock: FakeClock): DateConstructor {
  return new Proxy(Date, {
    construct: (RealDate, args) => new RealDate(...(args.length > 0 ? args : [clock.now()])),
    get: (RealDate, name) => (name === "now" ? clock.now : RealDate[name]),
  });
}

/** A timer's handle is the function that cancels it. */
function timersOn(clock: FakeClock) {
  const setTimeout = (action, delayMs = 0, ...args) =>
    (running.getStore()?.clock ?? clock).after(delayMs, () => action(...args));
  // A socket that an earlier test left open may still cancel a real timer.
  const { clearTimeout } = globalThis;
  const cancel = (handle) => (typeof handle === "function" ? handle() : clearTimeout(handle));

  function setInterval(action, everyMs, ...args) {
    let handle = setTimeout(function repeat() {
      handle = setTimeout(repeat, everyMs);
      action(...args);
    }, everyMs);
    return () => cancel(handle);
  }

  const scheduler = { wait: (delayMs) => new Promise((resolve) => setTimeout(resolve, delayMs)) };
  return { setTimeout, setInterval, clearTimeout: cancel, clearInterval: cancel, scheduler };
}

/** In memory, nothing needs a stream's length. */
function FixedLengthStream(): TransformStream {
  return new TransformStream();
}

const hmac = (key, data) => createHmac("sha256", key.bytes).update(data).digest();

/** Node's Web Crypto works on other threads, so the order in which tokens were checked would vary. */
const SYNCHRONOUS_HMAC = {
  importKey: async (_format, bytes, { name, hash }, _isExtractable, usages) => ({
    [Symbol.toStringTag]: "CryptoKey",
    type: "secret",
    algorithm: { name, hash: { name: hash } },
    usages,
    bytes,
  }),
  sign: async (_algorithm, key, data) => hmac(key, data),
  verify: async (_algorithm, key, signature, data) => hmac(key, data).equals(signature),
};
