import type { VNode } from "preact";
import { STATUSES } from "../../src/task/status.ts";
import type { AgentCard } from "../api/shapes.ts";
import { useResource } from "../hooks/use-resource.ts";
import { amend, link, type Route } from "../shell/route.ts";

/** The filters live in the address, so a filtered list can be shared. */
export function Filters({ query }: { query: Route["query"] }): VNode {
  const agents = useResource<{ agents: AgentCard[] }>("/v1/agents").value?.agents ?? [];
  const set = (name: string) => (event: Event) => {
    const { value } = event.currentTarget as HTMLInputElement;
    amend(link("tasks", undefined, { ...query, [name]: value }));
  };
  return (
    <search class="filters">
      <input
        data-search
        type="search"
        aria-label="Trace id"
        placeholder="Find by trace id"
        value={query.traceId ?? ""}
        onInput={set("traceId")}
      />
      <select aria-label="Status" value={query.status ?? ""} onChange={set("status")}>
        <option value="">Any status</option>
        {STATUSES.map((status) => (
          <option key={status}>{status}</option>
        ))}
      </select>
      <select aria-label="Agent" value={query.agent ?? ""} onChange={set("agent")}>
        <option value="">Any agent</option>
        {agents.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <input
        type="search"
        aria-label="User"
        placeholder="Any user"
        autocapitalize="none"
        value={query.user ?? ""}
        onInput={set("user")}
      />
    </search>
  );
}
