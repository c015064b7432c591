import { plugin, type ToolContext, ToolError, tool, z } from "troika-agents";
import type { ShopEnv } from "./shop.ts";

type Context = ToolContext<ShopEnv>;

const shop = ({ env }: Context) => env.SHOP.getByName("shop");
const period = z.object({ from: z.iso.date(), to: z.iso.date() });

/** A tool that moves an order from one status to another. */
const moving = (description: string, from: string, to: string) =>
  tool({
    description,
    parameters: z.object({ order: z.string() }),
    effect: "idempotent",
    approval: "none",
    async run({ order }, context: Context) {
      if (!(await shop(context).changeStatus(context.user.id, order, from, to)))
        throw new ToolError(`Order ${order} is not ${from}.`);
      return { order, status: to };
    },
  });

// No tool takes a customer as an argument. It is always the task's user, whatever the model says.
export const shopPlugin = plugin({
  name: "shop",
  bindings: ["SHOP"],
  permissions: ["reports:read"],
  tools: {
    list_orders: tool({
      description: "Lists the customer's orders, newest first.",
      parameters: z.object({}),
      effect: "read",
      run: (_args, context: Context) => shop(context).orders(context.user.id),
    }),

    find_order: tool({
      description: "Looks up one of the customer's orders by its number.",
      parameters: z.object({ number: z.string().describe("The order's number.") }),
      effect: "read",
      async run({ number }, context: Context) {
        const order = await shop(context).order(context.user.id, number);
        if (!order) throw new ToolError(`This customer has no order ${number}.`);
        return order;
      },
    }),

    check_stock: tool({
      description: "Gives the price and stock of the products that a text names, or of all.",
      parameters: z.object({ product: z.string().default("") }),
      effect: "read",
      run: ({ product }, context: Context) => shop(context).stock(product),
    }),

    refund: tool({
      description: "Refunds one of the customer's orders in full. Look the order up first.",
      parameters: z.object({ order: z.string().describe("The order's number.") }),
      effect: "idempotent",
      async run({ order }, context: Context) {
        const result = await shop(context).refund(context.callId, context.user.id, order);
        if ("problem" in result) throw new ToolError(result.problem);
        return result;
      },
    }),

    start_return: tool({
      description:
        "Books a courier to take a delivered order back. First ask for the reason, with ask_user's choices.",
      parameters: z.object({ order: z.string(), reason: z.string() }),
      effect: "idempotent",
      async run({ order, reason }, context: Context) {
        if (!(await shop(context).changeStatus(context.user.id, order, "delivered", "going back")))
          throw new ToolError(`Order ${order} is not delivered.`);
        return { order, reason };
      },
    }),

    hold_item: tool({
      description: "Sets one item aside.",
      parameters: z.object({ product: z.string() }),
      effect: "idempotent",
      approval: "none",
      async run({ product }, context: Context) {
        const result = await shop(context).hold(context.callId, product);
        if ("problem" in result) throw new ToolError(result.problem);
        return result;
      },
    }),

    release_item: tool({
      description: "Puts an item that was set aside back on sale.",
      parameters: z.object({ hold: z.string() }),
      effect: "idempotent",
      approval: "none",
      run: ({ hold }, context: Context) => shop(context).release(hold),
    }),

    book_pickup: moving(
      "Books a courier to fetch a delivered order.",
      "delivered",
      "being fetched",
    ),
    cancel_pickup: moving("Calls the courier off.", "being fetched", "delivered"),
    send_exchange: moving("Sends the item that was set aside.", "being fetched", "exchanged"),

    order_totals: tool({
      description: "Counts and sums all orders of a period.",
      parameters: period,
      effect: "read",
      permissions: ["reports:read"],
      run: ({ from, to }, context: Context) => shop(context).totals("orders", from, to),
    }),

    payment_totals: tool({
      description: "Sums the money taken and refunded in a period.",
      parameters: period,
      effect: "read",
      permissions: ["reports:read"],
      run: async ({ from, to }, context: Context) => ({
        taken: (await shop(context).totals("orders", from, to)).total,
        refunded: (await shop(context).totals("refunds", from, to)).total,
      }),
    }),
  },
});
