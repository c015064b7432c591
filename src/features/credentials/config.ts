import { z } from "zod";

export const credentialSchema = z.strictObject({
  tokenUrl: z.string(),
  clientId: z.string().min(1),
  clientSecret: z.string().min(1),
  scope: z.string().optional(),
  params: z
    .record(z.string(), z.string())
    .default({})
    .describe("Further fields of the request for a token, such as audience."),
});

/** Its values are templates over `env`. */
export type Credential = z.infer<typeof credentialSchema>;
