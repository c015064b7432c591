import { digest } from "../../src/util/text.ts";

/** A file as a task takes it from a route. Its content is its name, repeated to the size. */
export function upload(name, type = "image/png", bytes = 300) {
  const data = Buffer.alloc(bytes, name).toString("base64");
  return { id: digest(data), name, type, bytes, data, tokens: 1600 };
}

/** The same as a request gives it. */
export function given(...file) {
  const { name, type, data } = upload(...file);
  return { name, type, data };
}

export const dataUrl = ({ type, data }) => `data:${type};base64,${data}`;
