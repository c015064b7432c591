export {};

declare module "../../run/events.ts" {
  interface EventMap {
    /** The task passes from a visitor to the user `by`. */
    "task.claimed": { by: string; from: string };
  }
}
