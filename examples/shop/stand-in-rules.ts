import { PRODUCTS } from "./goods.ts";

export interface Said {
  role: string;
  content: string;
  tool_calls?: { function: { name: string; arguments: string } }[];
}

export interface Offer {
  function: { name: string };
}

export type Move = string | { tool: string; args: object };

type Order = { number: string; item: string; status: string; total: number };
type Product = { name: string; price: number; inStock: number };
type Refund = { refund: string; order: string; amount: number };
type Cart = { items: { product: string; quantity: number }[]; total: number };
type Passage = { source: number; title: string; text: string };
type Facts = { help: Passage[]; orders: Order[]; stock: Product[] | null };

const UNSURE = "I could not find the answer to that.";
const WANTS_REFUND = /refund|money back/i;
const IS_UPSET = /furious|angry|terrible|unacceptable|complain|a person|a human/i;
const ABOUT_ORDERS = /\bmy (orders?|parcels?)\b/i;
const COMMON_WORD = /^(you|can|the|and|for|have|when|any|how|what)$/;
const ABOUT_STOCK = /stock|price|cost|how much|sell/i;
const WANTS_RETURN = /\b(return|send back) (my |order |[A-Z]-\d{4})/i;
const ABOUT_CART = /\b(cart|basket)\b/i;
const WANTS_TO_ADD = /\b(add|put)\b/i;
const RETURN_REASONS = ["It arrived damaged", "It is not what I ordered", "I changed my mind"];

/** How Troika tells of calls that have ended since the model saw them waiting. */
const CALLS_ENDED = /^\[Note to the assistant\. These calls waited.*\n(.*)/;

const orderNumberIn = (text: string): string | undefined =>
  /\b[A-Z]-\d{4}\b/i.exec(text)?.[0].toUpperCase();
const inputOf = <T>(messages: Said[]): T => JSON.parse(messages[1]?.content ?? "{}");
const productIn = (text: string): string | undefined =>
  PRODUCTS.find(({ name }) => text.toLowerCase().includes(name))?.name;
const money = (amount: number): string => `$${amount.toFixed(2)}`;

const tellOrder = (order: Order): string =>
  `Order ${order.number} (${order.item}, ${money(order.total)}) is ${order.status}.`;
const tellStock = ({ name, price, inStock }: Product): string =>
  `The ${name} costs ${money(price)}, and ${inStock ? `we have ${inStock} in stock` : "is out of stock"}.`;
const tellRefund = ({ order, amount, refund }: Refund): string =>
  `We have refunded ${money(amount)} for order ${order}. Your reference is ${refund}.`;
const tellCart = ({ items, total }: Cart): string =>
  items.length === 0
    ? "Your cart is empty."
    : `Your cart has ${items.map(({ product, quantity }) => `${quantity} × ${product}`).join(" and ")}, for ${money(total)}.`;

function askForReason(orders: Order[]): Move {
  const order = orders.find(({ status }) => status === "delivered");
  if (!order) return "Only an order that has been delivered can be returned.";
  const question = `Why would you like to return order ${order.number}, the ${order.item}?`;
  return { tool: "ask_user", args: { question, choices: RETURN_REASONS } };
}

function addIfInStock([product]: Product[], request: string): Move {
  if (!product?.inStock) return product ? tellStock(product) : UNSURE;
  const quantity = Number(/\b[1-9]\d?\b/.exec(request)?.[0] ?? 1);
  return { tool: "add_to_cart", args: { product: product.name, quantity } };
}

/** A search finds something for almost any words, so a passage counts only if it has a telling one. */
function tellArticle(passages: Passage[], question: string): string | undefined {
  const words = question.toLowerCase().match(/\p{L}{3,}/gu) ?? [];
  const stems = words.filter((word) => !COMMON_WORD.test(word)).map((word) => word.slice(0, 4));
  const score = ({ title, text }: Passage): number =>
    stems.filter((stem) => `${title} ${text}`.toLowerCase().includes(stem)).length;
  const [found] = passages.filter(score).sort((one, other) => score(other) - score(one));
  return found && `${found.text.split("\n").at(-1)} [${found.source}]`;
}

function clerk(messages: Said[]): Move {
  const requests = messages.filter(({ role }) => role === "user").map(({ content }) => content);
  const request = requests.at(-1) ?? "";
  const last = messages.at(-1);
  if (last?.role === "tool") {
    const { name: tool, arguments: args } = messages.at(-2)?.tool_calls?.[0]?.function ?? {};
    if (tool === "ask_user")
      return {
        tool: "start_return",
        args: { order: orderNumberIn(`${args}`), reason: last.content },
      };
    const isRefund =
      WANTS_REFUND.test(request) ||
      (/^\W*[A-Z]-\d{4}\W*$/i.test(request) && WANTS_REFUND.test(requests.at(-2) ?? ""));
    if (tool === "exchange" && !last.content.startsWith("{")) return last.content;
    return afterCall(tool, JSON.parse(last.content), isRefund, request);
  }
  const [, ended] = CALLS_ENDED.exec(request) ?? [];
  if (ended) {
    const [{ tool, result }] = JSON.parse(ended);
    return afterCall(tool, result, false);
  }
  if (IS_UPSET.test(request))
    return { tool: "hand_off", args: { reason: "The customer is unhappy." } };
  const meansEarlier = WANTS_REFUND.test(request) && /\b(it|that)\b/i.test(request);
  const number =
    orderNumberIn(request) ??
    (meansEarlier ? requests.map(orderNumberIn).findLast(Boolean) : undefined);
  const wanted = /\b(?:exchange|swap)\b.* for (?:an? )?(\w+)/i.exec(request)?.[1];
  if (number && wanted)
    return { tool: "exchange", args: { input: { order: number, product: wanted } } };
  if (number) return { tool: "find_order", args: { number } };
  if (WANTS_REFUND.test(request))
    return "Which order would you like refunded? Please give its number.";
  if (request.includes("[File "))
    return "Thank you. I cannot see files, but a person can. Ask for one.";
  if (ABOUT_ORDERS.test(request) || WANTS_RETURN.test(request))
    return { tool: "list_orders", args: {} };
  const product = productIn(request) ?? "";
  if (ABOUT_STOCK.test(request) || (product && WANTS_TO_ADD.test(request)))
    return { tool: "check_stock", args: { product } };
  if (ABOUT_CART.test(request)) return { tool: "view_cart", args: {} };
  return { tool: "help", args: { query: request } };
}

function afterCall(
  tool: string | undefined,
  result: unknown,
  isRefund: boolean,
  question = "",
): Move {
  const { error, result: edited } = result as { error?: { message: string }; result?: Refund };
  if (error) return `I am sorry, that did not work. ${error.message}`;
  if (WANTS_RETURN.test(question) && !isRefund && (tool === "find_order" || tool === "list_orders"))
    return askForReason([result as Order | Order[]].flat());
  switch (tool) {
    case "start_return":
      return `A courier will fetch order ${(result as { order: string }).order}.`;
    case "view_cart":
    case "add_to_cart":
      return tellCart(result as Cart);
    case "find_order":
      return isRefund
        ? { tool: "refund", args: { order: (result as Order).number } }
        : tellOrder(result as Order);
    case "refund":
      return edited?.refund ? tellRefund(edited) : tellRefund(result as Refund);
    case "list_orders":
      return (result as Order[]).map(tellOrder).join(" ") || "You have no orders with us.";
    case "check_stock":
      if (productIn(question) && WANTS_TO_ADD.test(question))
        return addIfInStock(result as Product[], question);
      return (result as Product[]).map(tellStock).join(" ") || UNSURE;
    default:
      return (
        (tool === "help" ? tellArticle(result as Passage[], question) : undefined) ??
        "I am a stand-in for a model. Ask me about your orders, our stock, returns or a refund."
      );
  }
}

function classifier(messages: Said[]): Move {
  const ticket = messages[1]?.content ?? "";
  const kind = WANTS_REFUND.test(ticket) ? "refund" : "question";
  return JSON.stringify({
    kind: IS_UPSET.test(ticket) ? "complaint" : kind,
    order: orderNumberIn(ticket) ?? null,
  });
}

function writer(messages: Said[]): Move {
  const { ticket, facts, refund } = inputOf<{ ticket: string; facts: Facts; refund?: Refund }>(
    messages,
  );
  if (refund) return tellRefund(refund);
  const number = orderNumberIn(ticket);
  const orders = facts.orders.filter((order) =>
    number ? order.number === number : ABOUT_ORDERS.test(ticket),
  );
  if (number || orders.length > 0) return orders.map(tellOrder).join(" ") || UNSURE;
  if (ABOUT_STOCK.test(ticket) && facts.stock?.length) return facts.stock.map(tellStock).join(" ");
  return tellArticle(facts.help, ticket) ?? UNSURE;
}

function checker(messages: Said[]): Move {
  const pass = inputOf<{ reply: string }>(messages).reply !== UNSURE;
  return JSON.stringify({
    pass,
    reason: pass ? "The facts bear it out." : "It does not answer the ticket.",
  });
}

function quoter(messages: Said[]): Move {
  const { quantity, product, total } = inputOf<{
    quantity: number;
    product: string;
    total: number;
  }>(messages);
  return `${quantity} × ${product} comes to ${money(total)}.`;
}

function reporter(messages: Said[]): Move {
  const { period, stock, orders, payments } = inputOf<{
    period: { from: string; to: string };
    stock: Product[] | null;
    orders: { count: number; total: number } | null;
    payments: { taken: number; refunded: number } | null;
  }>(messages);
  const missing = "not available";
  return [
    `Report for ${period.from} to ${period.to}`,
    `Orders: ${orders ? `${orders.count}, worth ${money(orders.total)}` : missing}`,
    `Payments: ${payments ? `${money(payments.taken)} taken, ${money(payments.refunded)} refunded` : missing}`,
    `Stock: ${stock?.map(({ name, inStock }) => `${name} ${inStock}`).join(", ") ?? missing}`,
  ].join("\n");
}

/** For a role that has no rules: it passes an order's number to its only tool, if it has both. */
export function anyone(messages: Said[], [offer, ...others]: Offer[]): Move {
  const last = messages.at(-1);
  const order = last?.role === "user" && orderNumberIn(last.content);
  if (order && offer && others.length === 0) return { tool: offer.function.name, args: { order } };
  return "I am only a stand-in for a model, and have no rule for this.";
}

/** By the role that an agent's instructions name. */
export const SKILLS: Record<string, (messages: Said[]) => Move> = {
  clerk,
  classifier,
  writer,
  checker,
  quoter,
  planner: () => "1. Orders\n2. Payments\n3. Stock",
  reporter,
};
