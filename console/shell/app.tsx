import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { credential, SESSION_CHANGED, signOut } from "../api/session.ts";
import type { Me } from "../api/shapes.ts";
import { useResource } from "../hooks/use-resource.ts";
import { Loading } from "../ui/states.tsx";
import { Frame } from "./frame.tsx";
import { SignIn } from "./sign-in.tsx";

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

function SignedIn(): VNode {
  const { value: me, error } = useResource<Me>("/v1/me");
  useLayoutEffect(() => {
    if (error) signOut(error);
    if (me?.role === "user") signOut("That is a user's token. The console is for staff.");
  }, [me, error]);
  return me && me.role !== "user" ? <Frame me={me} /> : <Loading />;
}
