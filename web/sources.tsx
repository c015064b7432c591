import type { VNode } from "preact";
import type { Citation } from "../src/conversation/message.ts";

/** The documents that a message cites. The API takes no address that could run a script. */
export function Sources({ sources, label }: { sources: Citation[]; label: string }): VNode {
  return (
    <ul class="sources" aria-label={label}>
      {sources.map(({ source, title, document, url }) => (
        <li key={source}>
          <a href={url} target="_blank" rel="noopener noreferrer">
            <b>{source}</b> <bdi>{title || document}</bdi>
          </a>
        </li>
      ))}
    </ul>
  );
}
