import { fail } from "../output.ts";
import type { Content } from "./source.ts";

/** A font that does not say what its shapes mean gives control codes or replacement marks. */
const UNMAPPED = /[^\P{Cc}\s]|\uFFFD/gu;

/** The character maps for fonts that are not embedded come from pdfjs-dist, which unpdf finds. */
export async function readPdf(bytes: Uint8Array): Promise<Content> {
  const { extractText, getDocumentProxy, getMeta } = await import("unpdf");
  const file = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  try {
    const { text: pages } = await extractText(file);
    const text = pages.join("\n\n").replace(UNMAPPED, "").trim();
    if (!text) fail("it has no text. If it is a scan, put it through text recognition first");
    const where = (isSo: (page: string) => boolean, what: string): string[] => {
      const numbers = pages.flatMap((page, index) => (isSo(page) ? index + 1 : []));
      return numbers.length > 0 ? [`${what} on page ${numbers.join(", ")}`] : [];
    };
    const omissions = [
      ...where((page) => !page.trim(), "what is not text, such as a scan,"),
      ...where((page) => page.search(UNMAPPED) >= 0, "characters that their font does not name"),
    ];
    return { text, format: "text", title: (await getMeta(file)).info.Title, omissions };
  } finally {
    await file.loadingTask.destroy();
  }
}
