// Shows the chat with the settings in the page's address: #url=…&token=…&agent=…&chat=…

import { createRoot } from "react-dom/client";
import { Chat } from "./chat.tsx";

const given = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const { url = "http://localhost:8787", token = "", agent = "clerk", chat = "first" } = given;

createRoot(document.body).render(<Chat url={url} token={token} agent={agent} chatId={chat} />);
