import type { VNode } from "preact";
import { useMe } from "../hooks/use-me.ts";
import { go, link, type PageProps } from "../shell/route.ts";
import { Invite } from "../user/invite.tsx";
import { UserView } from "../user/user-view.tsx";
import type { Page } from "./index.ts";

export const users: Page = { name: "users", title: "Users", View: Users };

function find(event: SubmitEvent): void {
  event.preventDefault();
  go(
    link("users", undefined, {
      id: String(new FormData(event.currentTarget as HTMLFormElement).get("id")).trim(),
    }),
  );
}

function Users({ query: { id } }: PageProps): VNode {
  const isAdmin = useMe().role === "admin";
  if (id) return <UserView key={id} id={id} />;
  return (
    <div class="page column">
      <h1>Users</h1>
      <form class="card stack" onSubmit={find}>
        <h2>Find a user</h2>
        <div class="line">
          <input
            class="grow"
            type="search"
            name="id"
            required
            aria-label="User's id"
            placeholder="Their id, their address, or a visitor's name"
          />
          <button type="submit" class="primary">
            Open
          </button>
        </div>
        <p class="quiet">You can also follow a user's name from any conversation.</p>
      </form>
      {isAdmin && <Invite />}
    </div>
  );
}
