import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { copyResponse } from "../../src/testing/copy-response.ts";

test("a scripted response can be given again after an earlier copy has been collected", async () => {
  setFlagsFromString("--expose-gc");
  const scripted = new Response("Busy.", { status: 503, headers: { "retry-after": "1" } });
  const read = async (copy) => [copy.status, copy.headers.get("retry-after"), await copy.text()];
  for (let copies = 0; copies < 3; copies++) {
    expect(await read(copyResponse(scripted))).toEqual([503, "1", "Busy."]);
    await nextTurn();
    runInNewContext("gc")();
    await nextTurn();
  }
  expect(copyResponse(new Response(null, { status: 204 })).body).toBeNull();
});
