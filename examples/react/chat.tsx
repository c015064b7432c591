import { useChat } from "@ai-sdk/react";
import { DefaultChatTransport, lastAssistantMessageIsCompleteWithApprovalResponses } from "ai";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { Part } from "./part.tsx";

export interface Props {
  /** The deployment's address, and a token that your backend made for this user. */
  url: string;
  token: string;
  agent: string;
  chatId: string;
}

export function Chat({ url, token, agent, chatId }: Props): ReactNode {
  const api = `${url}/v1/ai-sdk/${agent}`;
  const headers = useMemo(() => ({ authorization: `Bearer ${token}` }), [token]);
  const { messages, setMessages, sendMessage, addToolApprovalResponse, status, error } = useChat({
    id: chatId,
    transport: new DefaultChatTransport({
      api,
      headers,
      // Troika keeps the history, so only the last message is sent.
      prepareSendMessagesRequest: ({ id, messages, trigger, messageId }) => ({
        body: { id, trigger, messageId, messages: messages.slice(-1) },
      }),
    }),
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
  });

  // A stream ends with its reply, and staff may write hours later. So between replies the page loads
  // the history, and loads it again whenever the task's socket tells of a new message.
  const isIdle = status === "ready";
  useEffect(() => {
    if (!isIdle) return;
    const aborter = new AbortController();
    const { signal } = aborter;
    let socket: WebSocket | undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const refreshIn = (ms: number): void => {
      clearTimeout(timer);
      if (!signal.aborted) timer = setTimeout(() => refresh().catch(() => refreshIn(2000)), ms);
    };
    async function refresh(): Promise<void> {
      const response = await fetch(`${api}/${encodeURIComponent(chatId)}/messages`, {
        headers,
        signal,
      });
      const { messages: history } = await response.json();
      if (!history?.length) return;
      setMessages(history);
      if (socket && socket.readyState !== WebSocket.CLOSED) return;
      const task = `${url}/v1/tasks/${response.headers.get("troika-task")}`;
      const made = await fetch(`${task}/socket-tokens`, { method: "POST", headers, signal });
      if (!made.ok) throw new Error(await made.text());
      const offered = ["troika", `bearer.${(await made.json()).token}`];
      socket = new WebSocket(`${task.replace(/^http/, "ws")}/socket`, offered);
      socket.onmessage = ({ data }) => JSON.parse(data).message && refreshIn(50);
      socket.onclose = () => refreshIn(2000);
    }
    refreshIn(0);
    return () => {
      aborter.abort();
      clearTimeout(timer);
      socket?.close();
    };
  }, [isIdle, url, api, chatId, headers, setMessages]);

  const [text, setText] = useState("");
  function send(): void {
    sendMessage({ text });
    setText("");
  }
  return (
    <main>
      <div role="log">
        {messages.map(({ id, role, parts }) => (
          <div key={id} className={role}>
            {parts.map((part, index) => (
              <Part key={index} part={part} onDecide={addToolApprovalResponse} />
            ))}
          </div>
        ))}
      </div>
      {error && <p role="alert">{error.message}</p>}
      <form action={send}>
        <input
          aria-label="Message"
          required
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <button type="submit">Send</button>
      </form>
    </main>
  );
}
