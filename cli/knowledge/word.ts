import { fail } from "../output.ts";
import type { Content } from "./source.ts";

export async function readWord(bytes: Uint8Array): Promise<Content> {
  const { default: mammoth } = await import("mammoth");
  const { readPage } = await import("../../src/features/knowledge/html/index.ts");
  const options = {
    styleMap: ["p[style-name='Title'] => h1:fresh"],
    // Only a picture's description is kept, so its bytes are never read.
    convertImage: mammoth.images.imgElement(async () => ({ src: "" })),
  };
  const { value: html, messages } = await mammoth
    .convertToHtml({ buffer: Buffer.from(bytes) }, options)
    .catch(() =>
      fail("it is damaged, has a password, or is not a Word file. Save it again as .docx"),
    );
  const { title, markdown } = readPage(html);
  const ignored = messages.flatMap(
    ({ message }) => /element was ignored: (?:\{.*\})?(.+)/.exec(message)?.[1] ?? [],
  );
  const omissions = [...new Set(ignored)].map((name) => `Word's element ${name}`);
  if (/<img (?![^>]*alt="[^"])/.test(html)) omissions.push("pictures that have no alt text");
  return { text: markdown, format: "markdown", title, omissions };
}
