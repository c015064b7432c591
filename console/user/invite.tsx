import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { isObject } from "../../src/util/json.ts";
import { send } from "../api/client.ts";
import { useAction } from "../hooks/use-action.ts";
import { useConfig } from "../hooks/use-config.ts";
import { Choice } from "../ui/choice.tsx";
import { Problem } from "../ui/states.tsx";

const LIFETIMES: [days: string, title: string][] = [
  ["1", "A day"],
  ["7", "A week"],
  ["30", "30 days"],
];

/** Makes a link that signs a colleague in as staff. Its token is in the fragment, which no server is sent. */
export function Invite(): VNode {
  const action = useAction();
  const [days, setDays] = useState("7");
  const [address, setAddress] = useState<string>();
  const desk = useConfig()?.desk;
  const teams = isObject(desk) && isObject(desk.teams) ? Object.keys(desk.teams) : [];

  async function invite(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const form = new FormData(event.currentTarget as HTMLFormElement);
    const field = (name: string): string => String(form.get(name)).trim();
    const body = {
      user: field("user"),
      role: "staff",
      claims: { name: field("name") },
      permissions: field("permissions")
        .split(/[\s,]+/)
        .filter(Boolean),
      teams: form.getAll("teams"),
      ttlSeconds: Number(days) * 86_400,
    };
    const minted = await action.run(() => send<{ token: string }>("POST", "/v1/tokens", { body }));
    setAddress(minted && `${location.origin}${location.pathname}#key=${minted.token}`);
  }

  return (
    <form class="card stack" onSubmit={invite}>
      <h2>Invite a colleague</h2>
      <div class="line">
        <label class="field grow">
          Their id <input name="user" required placeholder="sam@shop.example" />
        </label>
        <label class="field grow">
          The name that customers see <input name="name" required />
        </label>
      </div>
      <div class="line">
        <label class="field grow">
          Permissions, if any <input name="permissions" placeholder="knowledge:write" />
        </label>
        <Choice label="Lasts for" options={LIFETIMES} value={days} onChange={setDays} />
      </div>
      {teams.length > 0 && (
        <fieldset class="line teams">
          <legend>Teams, whose calls they may approve</legend>
          {teams.map((team) => (
            <label key={team} class="line">
              <input type="checkbox" name="teams" value={team} /> {team}
            </label>
          ))}
        </fieldset>
      )}
      <Problem message={action.error} />
      <div class="line">
        <button type="submit" class="primary" disabled={action.isBusy}>
          Make a link
        </button>
      </div>
      {address && (
        <>
          <label class="field">
            Sign-in link{" "}
            <input readOnly value={address} onFocus={(event) => event.currentTarget.select()} />
          </label>
          <p class="warning">
            Whoever has this link can read every conversation. To end it early, open their id above
            and revoke.
          </p>
        </>
      )}
    </form>
  );
}
