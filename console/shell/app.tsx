import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { credential, dropCredential, SESSION_CHANGED } from "../api/session.ts";
import type { Me } from "../api/shapes.ts";
import { MeContext } from "../hooks/use-me.ts";
import { useResource } from "../hooks/use-resource.ts";
import { Loading, Problem } from "../ui/states.tsx";
import { Frame } from "./frame.tsx";
import { SignIn } from "./sign-in.tsx";

const RETRY_MS = 2000;

export function App(): VNode {
  const [session, setSession] = useState<{ key: string | null; why?: string }>({
    key: credential(),
  });
  useLayoutEffect(() => {
    addEventListener(SESSION_CHANGED, (event) =>
      setSession({ key: credential(), why: (event as CustomEvent).detail }),
    );
  }, []);
  return session.key ? <SignedIn key={session.key} /> : <SignIn problem={session.why} />;
}

/** The client drops a credential that the server refuses. After any other failure it is kept. */
function SignedIn(): VNode {
  const { value: me, error, status, reload } = useResource<Me>("/v1/me");
  useLayoutEffect(() => {
    if (me?.role === "user") dropCredential("That is a user's token. The console is for staff.");
    else if (status === 403) dropCredential(error);
  }, [me, status]);
  useEffect(() => {
    const timer = error ? setInterval(reload, RETRY_MS) : undefined;
    return () => clearInterval(timer);
  }, [error]);

  if (me && me.role !== "user") {
    return (
      <MeContext.Provider value={me}>
        <Frame />
      </MeContext.Provider>
    );
  }
  return (
    <main class="sign-in">
      {error ? (
        <div class="stack">
          <Problem message={error} retry={reload} />
          <button type="button" onClick={() => dropCredential()}>
            Sign in with another key
          </button>
        </div>
      ) : (
        <Loading />
      )}
    </main>
  );
}
