import { plugin, type ToolContext, ToolError, tool, z } from "troika-agents";
import type { ShopEnv } from "./shop.ts";

type Context = ToolContext<ShopEnv>;

const shop = ({ env }: Context) => env.SHOP.getByName("shop");
const period = z.object({ from: z.iso.date(), to: z.iso.date() });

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
