import { useEffect, useState } from "preact/hooks";
import { type Result, send } from "../api/client.ts";
import type { Located } from "../api/shapes.ts";

export type Findings = Record<"issues" | "warnings", Located[]> & { agents: string[] };

/** `yaml` is the text that was checked, which may lag behind what is being typed. */
type Checked = Findings & { yaml?: string };

const NO_FINDINGS: Findings = { issues: [], warnings: [], agents: [] };
const CHECK_AFTER_MS = 400;

export const check = (yaml: string, signal?: AbortSignal): Promise<Result<Findings>> =>
  send("POST", "/v1/config/check", { body: { yaml }, signal });

/** Checks a text once its writer pauses. If that cannot be done, nothing is found: saving checks again. */
export function useFindings(yaml: string): Checked {
  const [findings, setFindings] = useState<Checked>(NO_FINDINGS);
  useEffect(() => {
    const aborter = new AbortController();
    const timer = setTimeout(async () => {
      const checked = await check(yaml, aborter.signal);
      if (!aborter.signal.aborted)
        setFindings(checked.ok ? { ...checked.value, yaml } : NO_FINDINGS);
    }, CHECK_AFTER_MS);
    return () => {
      clearTimeout(timer);
      aborter.abort();
    };
  }, [yaml]);
  return findings;
}
