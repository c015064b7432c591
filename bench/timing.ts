export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Runs the entrants in turn, once to warm up and then `times` more. Gives each one's median, in ms. */
export async function medians(entrants, times = 5) {
  const taken = Object.fromEntries(Object.keys(entrants).map((name) => [name, []]));
  for (let lap = 0; lap <= times; lap++) {
    for (const [name, run] of Object.entries(entrants)) {
      const began = performance.now();
      await run();
      if (lap > 0) taken[name].push(performance.now() - began);
    }
  }
  return Object.fromEntries(Object.entries(taken).map(([name, laps]) => [name, median(laps)]));
}

/** Gives the CPU, in ms, that this process spends on an action. */
export async function cpuMs(action) {
  const began = process.cpuUsage();
  await action();
  const { user, system } = process.cpuUsage(began);
  return (user + system) / 1000;
}
