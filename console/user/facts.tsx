import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { send, userPath } from "../api/client.ts";
import type { UserFact } from "../api/shapes.ts";
import { ago, plural } from "../format.ts";
import { useResource } from "../hooks/use-resource.ts";
import { Confirm } from "../ui/confirm.tsx";

interface Props {
  user: string;
  /** The facts are read again whenever this changes. */
  revision?: unknown;
  isOpen?: boolean;
}

/** What agents remember of a user. It draws nothing while there is nothing. */
export function UserFacts({ user, revision, isOpen }: Props): VNode | null {
  const path = `${userPath(user)}/memory`;
  const { value, reload } = useResource<{ facts: UserFact[] }>(path);
  const [chosen, setChosen] = useState<UserFact>();
  useEffect(reload, [revision]);
  if (!value?.facts.length) return null;
  return (
    <details class="user-facts" open={isOpen}>
      <summary>Remembered: {plural(value.facts.length, "fact")}</summary>
      <ul>
        {value.facts.map((each) => (
          <li key={each.id} class="line">
            <bdi class="grow">{each.fact}</bdi>
            <span class="quiet small">{ago(each.at)}</span>
            <button
              type="button"
              class="link"
              aria-label={`Forget ${each.fact}`}
              onClick={() => setChosen(each)}
            >
              Forget
            </button>
          </li>
        ))}
      </ul>
      {chosen && (
        <Confirm
          title="Forget this fact?"
          verb="Forget"
          onConfirm={() => send("DELETE", `${path}/${chosen.id}`).finally(reload)}
          onClose={() => setChosen(undefined)}
        >
          <bdi>{chosen.fact}</bdi>
        </Confirm>
      )}
    </details>
  );
}
