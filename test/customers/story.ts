import type { Simulation } from "./simulation.ts";

/** All that happened in a run: its moves and requests, and then each task's events. */
export function storyOf({ story, record }: Simulation): string {
  const tasks = record.all.flatMap(({ id, agent, events }) => [
    `\nTask ${id} of ${agent}:`,
    ...events.map(({ seq, at, type, ...rest }) => `${at} ${seq} ${type} ${JSON.stringify(rest)}`),
  ]);
  return [...story, ...tasks].join("\n");
}
