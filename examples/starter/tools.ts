import { refuse, toolsFor, z } from "seatrial";

interface Order {
  final_sale: boolean;
  items: { name: string; cents: number }[];
  refunds: { id: string; cents: number }[];
}

interface World {
  orders: Record<string, Order>;
}

const { readTool, writeTool } = toolsFor<World>();

const getOrder = readTool({
  name: "get_order",
  description: "Show an order, with its items and its refunds so far.",
  input: z.object({ order_id: z.string() }),
  run: (world, { order_id }) => world.orders[order_id] ?? refuse(`No order ${order_id}.`),
});

const refund = writeTool({
  name: "refund",
  description: "Pay some of an order's price back to the customer's card.",
  input: z.object({ order_id: z.string(), cents: z.int().positive() }),
  // Two refunds on one order count as a duplicate, whatever their amounts.
  effectKey: ({ order_id }) => order_id,
  run(world, { order_id, cents }, { newId }) {
    const order = world.orders[order_id] ?? refuse(`No order ${order_id}.`);
    const made = { id: newId("re"), cents };
    order.refunds.push(made);
    return made;
  },
});

export const tools = [getOrder, refund];
