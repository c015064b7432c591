import type { VNode } from "preact";
import { STATUSES } from "../../src/api/status.ts";
import type { AgentCard } from "../api/shapes.ts";
import { useConfig } from "../hooks/use-config.ts";
import { useResource } from "../hooks/use-resource.ts";
import { amend, link, type Route } from "../shell/route.ts";

/** An address may also name a `traceId` or a `user`, which the search finds too. */
export function filtersIn(query: Route["query"]): Route["query"] {
  const { status, agent, rating, channel, search = query.traceId ?? query.user } = query;
  return { status, agent, rating, channel, search };
}

/** The filters live in the address, so a filtered list can be shared. */
export function Filters({ query }: { query: Route["query"] }): VNode {
  const agents = useResource<{ agents: AgentCard[] }>("/v1/agents").value?.agents ?? [];
  const channels = Object.keys(useConfig()?.channels ?? {});
  const set = (name: string) => (event: Event) => {
    const { value } = event.currentTarget as HTMLInputElement;
    amend(link("tasks", undefined, { ...filtersIn(query), [name]: value }));
  };
  return (
    <search class="filters">
      <input
        data-search
        type="search"
        autocapitalize="none"
        maxLength={256}
        aria-label="Search"
        placeholder="Find by user, address, title or id"
        value={filtersIn(query).search ?? ""}
        onInput={set("search")}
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
      <select aria-label="Rating" value={query.rating ?? ""} onChange={set("rating")}>
        <option value="">Any rating</option>
        <option value="down">Rated down</option>
        <option value="up">Rated up</option>
      </select>
      {channels.length > 0 && (
        <select aria-label="Channel" value={query.channel ?? ""} onChange={set("channel")}>
          <option value="">Any channel</option>
          {channels.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      )}
    </search>
  );
}
