import JSZip from "jszip";
import { fail } from "../output.ts";
import type { Content } from "./source.ts";

const BODY = "word/document.xml";
const RUN = /<w:r[ >][\s\S]*?<\/w:r>/g;
const HIDDEN = /<w:vanish(?: w:val="(?:1|true|on)")? ?\/>/;

const unreadable = (): never =>
  fail("it is damaged, has a password, or is not a Word file. Save it again as .docx");

export async function readWord(bytes: Uint8Array): Promise<Content> {
  const { default: mammoth } = await import("mammoth");
  const { readPage } = await import("../../src/features/knowledge/html/index.ts");
  const zip = await JSZip.loadAsync(bytes).catch(unreadable);
  // The library would keep text that is marked as hidden, which no reader sees.
  const body = await zip.file(BODY)?.async("string");
  if (body)
    zip.file(
      BODY,
      body.replace(RUN, (run) => (HIDDEN.test(run) ? "" : run)),
    );
  const options = {
    styleMap: ["p[style-name='Title'] => h1:fresh"],
    // Only a picture's description is kept, so its bytes are never read.
    convertImage: mammoth.images.imgElement(async () => ({ src: "" })),
  };
  const { value: html, messages } = await mammoth
    .convertToHtml({ buffer: await zip.generateAsync({ type: "nodebuffer" }) }, options)
    .catch(unreadable);
  const { title, markdown } = readPage(html);

  const ignored = messages.flatMap(
    ({ message }) => /element was ignored: (?:\{.*\})?(.+)/.exec(message)?.[1] ?? [],
  );
  const omissions = [...new Set(ignored)].map((name) => `Word's element ${name}`);
  if (/<img (?![^>]*alt="[^"])/.test(html)) omissions.push("pictures that have no alt text");
  const margins = zip.file(/^word\/(header|footer)\d*\.xml$/).map((part) => part.async("string"));
  if ((await Promise.all(margins)).some((xml) => /<w:t[ >]/.test(xml)))
    omissions.push("page headers and footers");
  return { text: markdown, format: "markdown", title, omissions };
}
