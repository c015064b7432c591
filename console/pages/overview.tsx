import type { VNode } from "preact";
import { withQuery } from "../api/client.ts";
import type { OutcomesAnswer } from "../api/shapes.ts";
import { useNow } from "../hooks/use-now.ts";
import { useResource } from "../hooks/use-resource.ts";
import { GROUPINGS, Groups } from "../overview/groups.tsx";
import { Headlines } from "../overview/headlines.tsx";
import type { LinkTo } from "../overview/outcomes.ts";
import { OverTime } from "../overview/over-time.tsx";
import { StaffWaits } from "../overview/staff-waits.tsx";
import { amend, link, type PageProps } from "../shell/route.ts";
import { PERIODS, startOfPeriod } from "../stats/period.ts";
import { Choice } from "../ui/choice.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import type { Page } from "./index.ts";

export const overview: Page = { name: "overview", title: "Overview", View: Overview };

const POLL_MS = 30_000;

function Overview({ query }: PageProps): VNode {
  const { days = "30", by = "topic" } = query;
  const from = startOfPeriod(Number(days), useNow(POLL_MS));
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const answer = useResource<OutcomesAnswer>(
    withQuery("/v1/outcomes", { from, by, timeZone }),
    POLL_MS,
  );
  const set = (name: string) => (value: string) =>
    amend(link("overview", undefined, { ...query, [name]: value }));
  return (
    <div class="page">
      <div class="line choices">
        <h1 class="grow">Overview</h1>
        <Choice
          label="Period"
          options={Object.entries(PERIODS)}
          value={days}
          onChange={set("days")}
        />
        <Choice label="By" options={Object.entries(GROUPINGS)} value={by} onChange={set("by")} />
      </div>
      <Loaded resource={answer}>{(found) => <Figures answer={found} />}</Loaded>
    </div>
  );
}

function Figures({ answer }: { answer: OutcomesAnswer }): VNode {
  const { from, to, total } = answer;
  if (total.conversations === 0) {
    return (
      <Empty title="No conversation began in this period">
        Choose a longer one, or <a href={link("chat")}>start a conversation</a>.
      </Empty>
    );
  }
  const linkTo: LinkTo = (filters) => link("tasks", undefined, { from, to, ...filters });
  return (
    <>
      <Headlines total={total} linkTo={linkTo} />
      <OverTime answer={answer} linkTo={linkTo} />
      <div class="overview-details">
        <Groups answer={answer} linkTo={linkTo} />
        <StaffWaits total={total} linkTo={linkTo} />
      </div>
      <p class="quiet small">
        A conversation that has been deleted still counts here, though no list has it.
      </p>
    </>
  );
}
