// The parts of these configs are loosely typed, because tests also write ones that are not valid.

type Section = Record<string, unknown>;

/** Makes a config with one public agent, `clerk`, that has all the given tools. */
export const clerk = (main: unknown, tools: Section = {}, agent: Section = {}) => ({
  models: { main },
  tools,
  agents: { clerk: { model: "main", public: true, tools: Object.keys(tools), ...agent } },
});

/** Makes a `graphs` section with one public graph, `flow`, that starts at its first node. */
export const flow = (nodes: Section, more: Section = {}) => ({
  flow: { public: true, start: Object.keys(nodes)[0], nodes, ...more },
});
