import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

interface Props {
  name: string;
  type: string;
  /** Gives nothing if the file cannot be had. */
  load(): Promise<Blob | undefined>;
}

const PREVIEW_PX = 480;
const REVOKE_MS = 60_000;

/**
 * A button that saves a file. A photo is shown on it, on a canvas, since a page's content security
 * policy may allow no image from a blob.
 */
export function FileView({ name, type, load }: Props): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [isDrawn, setIsDrawn] = useState(false);

  async function draw(): Promise<void> {
    const blob = await load();
    const image = blob && (await createImageBitmap(blob).catch(() => undefined));
    const target = canvas.current;
    const context = target?.getContext("2d");
    if (!image || !target || !context) return;
    const scale = Math.min(1, PREVIEW_PX / Math.max(image.width, image.height));
    target.width = Math.ceil(image.width * scale);
    target.height = Math.ceil(image.height * scale);
    // The default drops pixels as it scales down, which breaks up the text of a screenshot.
    context.imageSmoothingQuality = "high";
    context.drawImage(image, 0, 0, target.width, target.height);
    setIsDrawn(true);
  }
  useEffect(() => {
    if (type.startsWith("image/")) draw();
  }, []);

  async function save(): Promise<void> {
    const blob = await load();
    if (!blob) return;
    const href = URL.createObjectURL(blob);
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), REVOKE_MS);
  }

  return (
    <button
      type="button"
      class="file"
      data-drawn={isDrawn}
      aria-label={name}
      title={name}
      onClick={save}
    >
      <canvas ref={canvas} hidden={!isDrawn} />
      {!isDrawn && <span>{name}</span>}
    </button>
  );
}
