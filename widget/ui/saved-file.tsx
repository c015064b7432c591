import type { VNode } from "preact";
import { blobOf } from "../../web/attach.ts";
import { FileView } from "../../web/file-view.tsx";
import { loadFile } from "../storage/database.ts";
import type { SavedFile } from "../storage/saved.ts";

/** A file that has yet to be sent. */
export function SavedFileView({ file }: { file: SavedFile }): VNode {
  async function load(): Promise<Blob | undefined> {
    const content = await loadFile(file);
    return content && blobOf(content);
  }
  return <FileView name={file.name} type={file.type} load={load} />;
}
