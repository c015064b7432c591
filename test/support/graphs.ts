export const pick = (random, choices) => choices[Math.floor(random() * choices.length)];

/** A valid `graphs` section that starts at `flow`. `leaves` are the nodes that make calls. */
export function randomGraphs(random, leaves) {
  const graphs = {};
  const upTo = (most) => Array.from({ length: 1 + Math.floor(random() * most) }, (_, n) => n);
  const maybe = (chance, settings) => (random() < chance ? settings : {});
  const branch = (depth) => ({
    ...node(depth),
    ...pick(random, [{}, {}, { optional: true }, { critical: true }]),
  });

  function node(depth) {
    const plain = [...leaves, ...leaves, { value: 1 }, { sleep: 2 }, { human: "Well?" }];
    const nested = [
      () => ({ parallel: Object.fromEntries(upTo(3).map((n) => [`b${n}`, branch(depth - 1)])) }),
      () => ({ map: upTo(3), concurrency: 2, do: branch(depth - 1) }),
      () => ({ graph: graph(`g${Object.keys(graphs).length}`, depth - 1) }),
    ];
    const made = depth > 0 && random() < 0.5 ? pick(random, nested)() : pick(random, plain);
    return { ...made, ...maybe(0.15, { timeoutSeconds: 3 }) };
  }

  /** A chain, with jumps ahead, and jumps back that `maxVisits` bounds. */
  function graph(name, depth) {
    const names = upTo(4).map((n) => `n${n}`);
    graphs[name] = { start: "n0", nodes: {} };
    for (const [at, each] of names.entries()) {
      const ahead = [...names.slice(at + 1), "end"];
      const anywhere = pick(random, [...names, "end"]);
      const cases = [{ when: `visits.${each} == 0`, next: anywhere }, { next: ahead[0] }];
      graphs[name].nodes[each] = {
        ...(random() < 0.2
          ? { switch: cases }
          : { ...node(depth), next: ahead[0], ...maybe(0.4, { onError: anywhere }) }),
        maxVisits: 2,
        ...maybe(0.7, { onMaxVisits: pick(random, ahead) }),
      };
    }
    return name;
  }

  graph("flow", 2);
  return graphs;
}
