import { z } from "zod";
import { featureKeysOf } from "../src/config/hooks.ts";
import { documentSchema } from "../src/config/schema.ts";
import { FEATURES } from "../src/features/index.ts";
import { BUILT_IN_NODES } from "../src/graph/nodes/index.ts";

/** The config's JSON Schema, for editors. It does not know the node types of plugins. */
export const schema: object = z.toJSONSchema(
  documentSchema(BUILT_IN_NODES, featureKeysOf(FEATURES)),
  {
    io: "input",
    target: "draft-7",
  },
);
