import type { Socket, Subscription } from "../task/views/sockets.ts";

/** The subprotocol that the server selects. The client's other one carries its token. */
export const SUBPROTOCOL = "troika";

/** A request for a socket has no body, so this header tells the object who asks, and from which event. */
export const SUBSCRIBER = "troika-subscriber";

const known = new WeakMap<WebSocket, Socket>();

/** The object's open WebSockets. They outlive its hibernation, with what was attached to them. */
export const socketsOf = (state: DurableObjectState): Socket[] =>
  state
    .getWebSockets()
    .filter(({ readyState }) => readyState === WebSocket.OPEN)
    .map((webSocket) => {
      const socket = known.get(webSocket) ?? wrap(webSocket);
      known.set(webSocket, socket);
      return socket;
    });

function wrap(webSocket: WebSocket): Socket {
  const subscription: Subscription = webSocket.deserializeAttachment();
  return {
    subscription,
    save: () => webSocket.serializeAttachment(subscription),
    send: (text) => webSocket.send(text),
    close: (code, reason) => webSocket.close(code, reason),
  };
}

/** Opens a socket that the platform holds for the object, and gives the response that accepts it. */
export function acceptSocket(state: DurableObjectState, subscription: Subscription): Response {
  const { 0: client, 1: server } = new WebSocketPair();
  state.acceptWebSocket(server);
  server.serializeAttachment(subscription);
  // A client may send "ping" to check its connection, which is answered without waking the object.
  state.setWebSocketAutoResponse(new WebSocketRequestResponsePair("ping", "pong"));
  const headers = { "sec-websocket-protocol": SUBPROTOCOL };
  return new Response(null, { status: 101, webSocket: client, headers });
}
