import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { urlOf } from "../api/client.ts";
import { keepPlace } from "../api/session.ts";

/** The button for the company's sign-in, if the deployment has one. */
export function SingleSignOn(): VNode | null {
  const [isSetUp, setIsSetUp] = useState(false);
  useEffect(() => {
    fetch(urlOf("/v1/sign-in?probe=true")).then(
      ({ status }) => setIsSetUp(status === 204),
      () => setIsSetUp(false),
    );
  }, []);
  if (!isSetUp) return null;
  return (
    <>
      <a class="button primary" href={urlOf("/v1/sign-in")} onClick={keepPlace}>
        Sign in with your company account
      </a>
      <p class="quiet small">or</p>
    </>
  );
}
