// The names under which a task's store keeps its texts.

import { ValueStore } from "../../run/values.ts";

export const SNAPSHOT = "snapshot";
/** The names of all that belongs to checkpoints begin with this. Raise its number when their shape or spacing changes. */
export const CHECKPOINTS = "checkpoints 1";
export const checkpointName = (seq: number): string => `${CHECKPOINTS} at ${seq}`;
export const configName = (version: string): string => `config ${version}`;
export const fileName = (id: string): string => `file ${id}`;
export const openRunsName = (seq: number): string => `${CHECKPOINTS} runs at ${seq}`;
export const valueName = (id: string): string => `=${id}`;

export const valuesIn = (store: { text(name: string): string | undefined }): ValueStore =>
  new ValueStore((id) => store.text(valueName(id)));
