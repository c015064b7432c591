import type { Config } from "../config/schema.ts";
import type { Deployment } from "../durable/deployment.ts";
import type { Env } from "../harness/run-context.ts";
import type { App } from "./api.ts";
import type { Finding } from "./doctor/probes.ts";

declare module "../run/feature.ts" {
  interface Feature {
    routes?(app: App): void;
    /** Its routes that need no credential of Troika's, and so must check the request themselves. */
    openRoutes?(app: App): void;
    /** Takes a mail that Cloudflare has routed to the Worker. */
    email?(message: ForwardableEmailMessage, env: Env, deployment: Deployment): Promise<void>;
    /** Tries its part of the current config, for the doctor. */
    probe?(
      config: Config,
      env: Env,
      deployment: Deployment,
      timeoutSeconds: number,
    ): Promise<Finding[]>;
    /** The lines that it adds to a user's export, for what it keeps outside their tasks. */
    exportUser?(env: Env, user: string): Promise<object[]>;
    /** Drops what it has yet to send of a user whose tasks have been deleted. */
    dropUnsentOf?(env: Env, user: string): Promise<void>;
    /** Deletes what it keeps of a user outside their tasks. */
    eraseUser?(env: Env, user: string): Promise<void>;
    /** The models that it asks for embeddings, which the doctor must not ask for an answer. */
    embeddingModelsOf?(config: Config): string[];
  }
}
