// This file holds all that needs the MCP library's code. It is imported only by `loadMcp`.

import { type JSONRPCMessage, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

export { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

/**
 * A transport for a session that other clients use too. Each client numbers its requests from 0,
 * and a server tells a session's requests apart by id, so this makes the ids unique on the wire.
 */
export class SharedTransport extends StreamableHTTPClientTransport {
  readonly #prefix = `${crypto.randomUUID()}/`;

  override async start(): Promise<void> {
    const receive = this.onmessage;
    this.onmessage = (message) => {
      const id = "id" in message ? String(message.id) : "";
      const isReply = id.startsWith(this.#prefix);
      receive?.(isReply ? { ...message, id: Number(id.slice(this.#prefix.length)) } : message);
    };
    await super.start();
  }

  override send(
    message: JSONRPCMessage,
    options?: Parameters<StreamableHTTPClientTransport["send"]>[1],
  ): Promise<void> {
    const isRequest = "method" in message && "id" in message;
    return super.send(isRequest ? { ...message, id: this.#prefix + message.id } : message, options);
  }
}
