import type { NodeTypes } from "../config.ts";
import { agent } from "./agent.ts";
import { fail } from "./fail.ts";
import { human } from "./human.ts";
import { map } from "./map.ts";
import { parallel } from "./parallel.ts";
import { sleep } from "./sleep.ts";
import { subgraph } from "./subgraph.ts";
import { switchNode } from "./switch.ts";
import { tool } from "./tool.ts";
import { value } from "./value.ts";

export const BUILT_IN_NODES: NodeTypes = {
  agent,
  tool,
  graph: subgraph,
  switch: switchNode,
  parallel,
  map,
  human,
  value,
  sleep,
  fail,
};
