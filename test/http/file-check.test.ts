import { expect, test } from "vitest";
import { uploadOf } from "../../src/http/file-check.ts";

const PNG = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
const typeOf = (type, bytes) => uploadOf({ name: "a", type }, btoa(bytes), []).type;

test.for([
  ["image/jpeg", "image/png", PNG],
  ["application/octet-stream", "image/png", PNG],
  ["text/plain", "image/png", PNG],
  ["image/jpg", "image/jpeg", "\xff\xd8\xff\xe0\0\x10JFIF"],
  ["image/png", "image/webp", "RIFF\x10\0\0\0WEBPVP8 "],
  ["image/png", "application/pdf", "%PDF-1.4\n"],
  ["text/plain", "text/plain", "BMW parts"],
  ["text/plain", "text/plain", "GIF89a is a format."],
  ["image/png", "image/png", "unknown"],
])("a file that is called %s is taken as %s", ([stated, type, bytes]) => {
  expect(typeOf(stated, bytes)).toBe(type);
});

test("an image of another type is refused, whatever it is called", () => {
  expect(() => typeOf("image/jpeg", "\0\0\0\x18ftypheic\0\0\0\0")).toThrow(/is image\/heif/);
});
