import type { VNode } from "preact";
import { teamInWords } from "./teams.ts";

export function TeamMark({ team }: { team: string | undefined }): VNode | null {
  return team ? <mark class="team cut">{teamInWords(team)}</mark> : null;
}
