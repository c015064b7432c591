import type { VNode } from "preact";
import { taskPath } from "../api/client.ts";
import type { Prompt } from "../api/shapes.ts";
import { useResource } from "../hooks/use-resource.ts";
import { Loaded } from "../ui/states.tsx";
import { Value } from "../ui/value.tsx";

export function PromptView({ taskId, seq }: { taskId: string; seq: number }): VNode {
  const prompt = useResource<Prompt & { exact: boolean }>(
    `${taskPath(taskId)}/events/${seq}/prompt`,
  );
  return (
    <section class="stack" aria-label="Prompt">
      <h3>Prompt</h3>
      <Loaded resource={prompt}>
        {({ system, messages, tools, exact }) => (
          <>
            {!exact && <p class="quiet">A deploy has changed this prompt since it was sent.</p>}
            <Value label="System" value={system} />
            {messages.map((message, index) => (
              <Value key={index} label={message.role} value={wordsOf(message)} />
            ))}
            {tools.length > 0 && (
              <details>
                <summary>Tools offered: {tools.length}</summary>
                <Value value={tools} />
              </details>
            )}
          </>
        )}
      </Loaded>
    </section>
  );
}

function wordsOf(message: Prompt["messages"][number]): string {
  const calls = message.role === "assistant" ? message.calls : [];
  return [message.content, ...calls.map((call) => `${call.name}(${call.arguments})`)]
    .join("\n")
    .trim();
}
