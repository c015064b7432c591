import { catching } from "../src/util/json.ts";
import type { Answer } from "./request.ts";

/** Which of a form's fields a refusal blames. Its messages are in English and for developers, so only their paths are used. */
export function unfitFields(answer: Answer<unknown>, names: string[]): string[] {
  if (answer.ok || answer.status !== 400) return [];
  const paths = catching((): string[] =>
    JSON.parse(answer.detail ?? "").error.issues.map(({ path }: { path: string }) => path),
  );
  return paths.ok ? names.filter((name) => paths.value.includes(`value.${name}`)) : [];
}
