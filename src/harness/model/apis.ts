import { chat } from "./chat.ts";
import { responses } from "./responses.ts";

export const APIS = { chat, responses };
export const API_NAMES = Object.keys(APIS) as (keyof typeof APIS)[];
