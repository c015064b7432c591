// Node cannot import `cloudflare:workers`. This base class lets a test import a file of tools, and
// lets the simulator of customers host the real objects in memory.
export class DurableObject {
  constructor(ctx, env) {
    this.ctx = ctx;
    this.env = env;
  }
}
