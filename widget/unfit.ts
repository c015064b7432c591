import { catching } from "../src/util/json.ts";
import type { Answer } from "./request.ts";

/**
 * Which of a form's fields a refusal blames. The deployment names them only within its sentences, as in
 * `boxes: 3 is not a multiple of 2.` Those are in English and for developers, so only the names are used.
 */
export function unfitFields(answer: Answer<unknown>, names: string[]): string[] {
  if (answer.ok || answer.status !== 400) return [];
  const issue = catching(() => `. ${JSON.parse(answer.detail ?? "").error.issues[0].message}`);
  if (!issue.ok) return [];
  const mentionsOf = (name: string): string[] => [
    `. ${name}: `,
    `does not have required property "${name}"`,
    `does not have "${name}"`,
  ];
  return names.filter((name) => mentionsOf(name).some((words) => issue.value.includes(words)));
}
