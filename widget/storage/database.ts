// What local storage cannot do: hold a file, and let exactly one tab have something.

import { createStore, del, get, set, type UseStore, update } from "idb-keyval";
import type { Attachment } from "../../web/attach.ts";
import { randomId, type SavedFile } from "./saved.ts";

let store: UseStore | undefined;

/** Gives nothing where the browser refuses a database, or has no room in it. */
async function inDatabase<Value>(
  work: (store: UseStore) => Promise<Value>,
): Promise<Value | undefined> {
  try {
    store ??= createStore("troika", "widget");
    return await work(store);
  } catch {
    return undefined;
  }
}

/** This page's own files, which can so be sent even if they could not be stored. */
const inMemory = new Map<string, Attachment>();

/** The file can be loaded at once. `stored` settles when it would also survive a reload. */
export function saveFile(content: Attachment): { file: SavedFile; stored: Promise<void> } {
  const file = { id: randomId(), name: content.name, type: content.type };
  inMemory.set(file.id, content);
  return { file, stored: inDatabase((store) => set(`file ${file.id}`, content, store)) };
}

export const loadFile = async ({ id }: SavedFile): Promise<Attachment | undefined> =>
  inMemory.get(id) ?? inDatabase((store) => get<Attachment>(`file ${id}`, store));

export function deleteFile({ id }: SavedFile): void {
  inMemory.delete(id);
  inDatabase((store) => del(`file ${id}`, store));
}

const REMEMBERED_CALLS = 200;

/** True for the first caller with this id, in any tab and across reloads. With no database, there is no answer. */
export async function isFirstToRun(call: string): Promise<boolean | undefined> {
  return inDatabase(async (store) => {
    let isFirst = false;
    function add(calls: string[] = []): string[] {
      isFirst = !calls.includes(call);
      return isFirst ? [...calls, call].slice(-REMEMBERED_CALLS) : calls;
    }
    await update("calls", add, store);
    return isFirst;
  });
}
