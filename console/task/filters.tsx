import type { VNode } from "preact";
import { STATUSES } from "../../src/api/status.ts";

import { isObject, type Json } from "../../src/util/json.ts";
import type { Query } from "../api/client.ts";
import type { AgentCard } from "../api/shapes.ts";
import { useConfig } from "../hooks/use-config.ts";
import { useResource } from "../hooks/use-resource.ts";
import { NONE, OUTCOME_NAMES, OUTCOMES } from "../overview/outcomes.ts";
import { amend, link, type Route } from "../shell/route.ts";

/** An address may also name a `traceId` or a `user`, which the search finds too. */
export function filtersIn(query: Route["query"]): Route["query"] {
  const { status, agent, rating, channel, outcome, topic, from, to, waited } = query;
  const search = query.search ?? query.traceId ?? query.user;
  return { status, agent, rating, channel, outcome, topic, from, to, waited, search };
}

/** The title of each value that a filter can have. */
type Options = Record<string, string>;

const named = (names: readonly string[]): Options =>
  Object.fromEntries(names.map((name) => [name, name]));
const keysOf = (section: Json | undefined): string[] =>
  isObject(section) ? Object.keys(section) : [];

function useOptions(): Record<string, Options> {
  const agents = useResource<{ agents: AgentCard[] }>("/v1/agents").value?.agents ?? [];
  const { channels, review } = useConfig() ?? {};
  return {
    Status: named(STATUSES),
    Agent: named(agents.map(({ name }) => name)),
    Rating: { down: "Rated down", up: "Rated up" },
    Outcome: Object.fromEntries(OUTCOME_NAMES.map((name) => [name, OUTCOMES[name].title])),
    Topic: isObject(review)
      ? { ...named([...keysOf(review.topics), "other"]), [NONE]: "Not reviewed" }
      : {},
    Channel:
      keysOf(channels).length > 0 ? { ...named(keysOf(channels)), [NONE]: "Widget or API" } : {},
  };
}

const timeInWords = (time: string): string =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** The filters live in the address, so a filtered list can be shared. */
export function Filters({ query }: { query: Route["query"] }): VNode {
  const filters = filtersIn(query);
  const set = (changes: Query): void => amend(link("tasks", undefined, { ...filters, ...changes }));
  // Only a link sets these, so they are shown just while they apply.
  const linked = {
    from: filters.from && `Began from ${timeInWords(filters.from)}`,
    to: filters.to && `Began before ${timeInWords(filters.to)}`,
    waited: filters.waited && "Waited for staff",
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
        value={filters.search ?? ""}
        onInput={(event) => set({ search: event.currentTarget.value })}
      />
      {Object.entries(useOptions()).map(([label, options]) => {
        const name = label.toLowerCase();
        return (
          <Filter
            key={name}
            label={label}
            options={options}
            value={filters[name] ?? ""}
            onChange={(value) => set({ [name]: value })}
          />
        );
      })}
      {Object.entries(linked).map(
        ([name, words]) =>
          words && (
            <button
              key={name}
              type="button"
              class="chip small"
              title="Remove this filter"
              onClick={() => set({ [name]: undefined })}
            >
              {words} ×
            </button>
          ),
      )}
    </search>
  );
}

interface FilterProps {
  label: string;
  options: Options;
  value: string;
  onChange(value: string): void;
}

function Filter({ label, options, value, onChange }: FilterProps): VNode | null {
  // A link may name what has since left the config, and a filter that applies must be seen.
  const all = Object.entries(value && !options[value] ? { ...options, [value]: value } : options);
  if (all.length === 0) return null;
  return (
    <select
      aria-label={label}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
    >
      <option value="">Any {label.toLowerCase()}</option>
      {all.map(([each, title]) => (
        <option key={each} value={each}>
          {title}
        </option>
      ))}
    </select>
  );
}
