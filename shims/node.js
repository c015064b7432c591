// Node cannot import `cloudflare:workers`. It never makes a Durable Object either, so an empty base
// class is enough for a file of tools to be imported by a test.
export class DurableObject {}
