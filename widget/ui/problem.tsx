import type { VNode } from "preact";
import type { Problem } from "../request.ts";
import type { Session } from "../session.ts";
import { fill } from "../strings.ts";
import { PersonButton } from "./standing.tsx";

const NEEDS_SIGN_IN: Problem[] = ["signIn", "signedOut"];
const MAY_PASS: Problem[] = [...NEEDS_SIGN_IN, "unreachable", "busy", "unverified"];

/** Says what went wrong, and offers what the customer can do about it. */
export function ProblemView({ problem, session }: { problem: Problem; session: Session }): VNode {
  const { strings, onSignIn } = session.settings;
  const needsSignIn = NEEDS_SIGN_IN.includes(problem);

  function signIn(): void {
    // The panel would cover the page's own form, and on a phone the whole page.
    session.close();
    onSignIn?.();
  }
  return (
    <p class={needsSignIn ? "problem calm" : "problem"} role="alert">
      {fill(strings[problem], session.widget.subject)}
      <span class="actions">
        {needsSignIn && onSignIn && (
          <button type="button" class="pill" onClick={signIn}>
            {strings.startSignIn}
          </button>
        )}
        {MAY_PASS.includes(problem) && (
          <button type="button" class="pill" onClick={() => session.open()}>
            {strings.retry}
          </button>
        )}
        {(problem === "refused" || problem === "busy") && <PersonButton widget={session.widget} />}
      </span>
    </p>
  );
}
