import { FILE_TYPES } from "../src/conversation/file.ts";
import { LIMITS } from "../src/util/limits.ts";

/** A file as a request gives it. */
export interface Attachment {
  name: string;
  type: string;
  data: string;
}

export type AttachProblem =
  "fileType" | "fileSize" | "fileCount" | "fileEmpty" | "fileImage" | "fileEncoding";

/** For a file picker. Any photo that the browser can read is welcome, since it is converted. */
export const ACCEPT = ["image/*", ...FILE_TYPES].join();

/** Providers scale a photo down to about this anyway. */
const LONGEST_SIDE_PX = 1600;
const JPEG_QUALITY = 0.85;
/** A screenshot of up to this size stays a PNG, so that its text stays sharp. */
const LARGEST_KEPT_BYTES = 600_000;

/** Adds files to those of a message, as far as they fit. `problem` says why some did not. */
export async function attach(
  attached: Attachment[],
  picked: File[],
): Promise<{ files: Attachment[]; problem?: AttachProblem }> {
  const files = [...attached];
  let problem: AttachProblem | undefined;
  for (const original of picked) {
    const file = isPhoto(original) ? await scaledDown(original) : original;
    const unfit = file ? await problemWith(file, files) : "fileImage";
    if (file && !unfit)
      files.push({ name: file.name, type: file.type, data: await base64Of(file) });
    problem = unfit ?? problem;
  }
  return { files, problem };
}

/** A system that cannot show an iPhone's photos gives them no type. */
const isPhoto = ({ type, name }: File): boolean =>
  type.startsWith("image/") || /\.hei[cf]$/i.test(name);

async function problemWith(file: File, others: Attachment[]): Promise<AttachProblem | undefined> {
  const total = others.reduce((sum, { data }) => sum + data.length, (file.size * 4) / 3);
  if (!FILE_TYPES.some((type) => type === file.type)) return "fileType";
  if (file.size === 0) return "fileEmpty";
  if (others.length >= LIMITS.messageFiles) return "fileCount";
  if (file.size > LIMITS.fileBytes || total > LIMITS.uploadBytes - LIMITS.requestBytes) {
    return "fileSize";
  }
  return file.type === "text/plain" && !(await isUtf8(file)) ? "fileEncoding" : undefined;
}

async function isUtf8(file: File): Promise<boolean> {
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
    return !text.includes("\0");
  } catch {
    return false;
  }
}

/** Drawing a photo anew also drops its metadata, such as where it was taken. */
async function scaledDown(file: File): Promise<File | undefined> {
  const image = await createImageBitmap(file).catch(() => undefined);
  if (!image) return undefined;
  const scale = Math.min(1, LONGEST_SIDE_PX / Math.max(image.width, image.height));
  if (scale === 1 && /png|gif/.test(file.type) && file.size <= LARGEST_KEPT_BYTES) return file;

  const [width = 1, height = 1] = [image.width, image.height].map((side) =>
    Math.ceil(side * scale),
  );
  const canvas = new OffscreenCanvas(width, height);
  const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  // A JPEG has no transparency, and would show it as black.
  context.fillStyle = "#fff";
  context.fillRect(0, 0, width, height);
  context.imageSmoothingQuality = "high";
  context.drawImage(image, 0, 0, width, height);
  const blob = await canvas.convertToBlob({ type: "image/jpeg", quality: JPEG_QUALITY });
  return new File([blob], `${file.name.replace(/\.\w+$/, "")}.jpg`, blob);
}

function base64Of(file: File): Promise<string> {
  const reader = new FileReader();
  reader.readAsDataURL(file);
  return new Promise((resolve) => {
    reader.addEventListener("loadend", () => resolve(String(reader.result).replace(/^.*?,/, "")));
  });
}

export const blobOf = ({ type, data }: Attachment): Blob =>
  new Blob([Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))], { type });
