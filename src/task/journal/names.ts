// The names under which a task's store keeps its texts.

import { ValueStore } from "../../run/values.ts";

export const SNAPSHOT = "snapshot";
export const checkpointName = (seq: number): string => `checkpoint ${seq}`;
export const configName = (version: string): string => `config ${version}`;
export const fileName = (id: string): string => `file ${id}`;
export const openRunsName = (seq: number): string => `runs ${seq}`;
export const valueName = (id: string): string => `=${id}`;

export const valuesIn = (store: { text(name: string): string | undefined }): ValueStore =>
  new ValueStore((id) => store.text(valueName(id)));
