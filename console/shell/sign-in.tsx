import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { keyIn, signIn } from "../api/session.ts";
import { focusOnce } from "../ui/focus.ts";
import { Problem } from "../ui/states.tsx";
import { SingleSignOn } from "./single-sign-on.tsx";

export function SignIn({ problem }: { problem?: string }): VNode {
  const [key, setKey] = useState("");
  function submit(event: Event): void {
    event.preventDefault();
    signIn(keyIn(key));
  }
  return (
    <main class="sign-in">
      <form class="card stack" onSubmit={submit}>
        <h1 class="brand">
          <img src="console/icon.svg" alt="" /> Troika
        </h1>
        <Problem message={problem} />
        <SingleSignOn />
        <label class="field">
          Admin key or staff token
          <input
            type="password"
            required
            ref={focusOnce}
            value={key}
            onInput={(event) => setKey(event.currentTarget.value)}
          />
        </label>

        <button type="submit" class="primary">
          Sign in
        </button>
        <p class="quiet small">
          On your own machine, the admin key is in <code>.dev.vars</code>. It is kept until you
          close this tab.
        </p>
      </form>
    </main>
  );
}
