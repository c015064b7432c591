import { expect, test } from "vitest";
import { compact, emptyTranscript, rewind } from "../../src/harness/context/transcript.ts";
import { promptOf } from "../../src/harness/context/window.ts";

const values = { keep: (value) => value, read: (ref) => ref };
const said = (role, seq, content) => ({ role, seq, content });

test("a regenerate brings back what a compaction dropped along with an edit's note", () => {
  const earlier = [said("user", 1, "Refund A-1001."), said("answer", 2, "Done.")];
  const edited = [said("note", 9, "A write was made."), said("user", 9, "And A-1002?")];
  const transcript = { ...emptyTranscript(), entries: [...earlier, ...edited], goal: 9 };
  compact(transcript, { drop: 3, digestBytes: 500, identifiers: "A-1001" }, 0, values);
  rewind(transcript, 9, values);
  expect(transcript.entries).toEqual(earlier);
});

test("a message that was fitted to a low bound is still shown once the tools fill that bound", () => {
  const entries = [{ ...said("user", 1, "Refund A-1001."), boundBytes: 2000 }];
  const tools = [{ name: "large", description: "x".repeat(2500), parameters: {} }];
  const window = { boundBytes: 8000, instructions: "", pins: [], tools, values };
  const { messages } = promptOf({ ...window, transcript: { ...emptyTranscript(), entries } });
  expect(messages).toMatchObject([{ content: "Refund A-1001." }]);
});
