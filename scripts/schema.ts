import { z } from "zod";
import { documentSchema } from "../src/config/schema.ts";
import { BUILT_IN_NODES } from "../src/graph/nodes/index.ts";

/** The config's JSON Schema, for editors. It does not know the node types of plugins. */
export const schema: object = z.toJSONSchema(documentSchema(BUILT_IN_NODES), {
  io: "input",
  target: "draft-7",
});
