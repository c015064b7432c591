import { EventSourceParserStream } from "eventsource-parser/stream";
import { parseJson } from "../../util/json.ts";

/**
 * A server's response, with each integer that is too long for a double put in quotes. The MCP
 * library parses responses itself, and would round them.
 */
export async function withExactNumbers(response: Response): Promise<Response> {
  const type = response.headers.get("content-type") ?? "";
  if (!response.ok || !response.body) return response;
  if (type.includes("json")) return new Response(requoted(await response.text()), response);
  if (!type.includes("text/event-stream")) return response;
  const events = response.body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .pipeThrough(
      new TransformStream({
        transform({ id, event, data }, controller) {
          const lines = [
            ...(id ? [`id: ${id}`] : []),
            ...(event ? [`event: ${event}`] : []),
            `data: ${requoted(data)}`,
          ];
          controller.enqueue(`${lines.join("\n")}\n\n`);
        },
      }),
    );
  return new Response(events.pipeThrough(new TextEncoderStream()), response);
}

/** JSON on one line. Other text is left for the library to refuse. */
function requoted(text: string): string {
  const parsed = parseJson(text);
  return parsed.ok ? JSON.stringify(parsed.value) : text.replaceAll("\n", " ");
}
