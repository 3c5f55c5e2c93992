import { calculator, type Domain, transfer } from "../domain.ts";
import { asFloat } from "../python/dumps.ts";
import { parseShop, type Shop } from "./database.ts";
import * as reads from "./reads.ts";
import * as writes from "./writes.ts";

export const retail: Domain<Shop> = {
  toolkit: "RetailTools",
  tools: [
    calculator,
    writes.cancelOrder,
    writes.exchangeItems,
    reads.findUserByName,
    reads.findUserByEmail,
    reads.getOrder,
    reads.getProduct,
    reads.getItem,
    reads.getUser,
    reads.listProducts,
    writes.modifyOrderAddress,
    writes.modifyOrderItems,
    writes.modifyOrderPayment,
    writes.modifyUserAddress,
    writes.returnItems,
    transfer,
  ],
  parse: parseShop,
  printField(key, value) {
    if (key === "exchange_price_difference") return String(value);
    return key === "price" || key === "amount" || key === "balance" ? asFloat(value) : undefined;
  },
  readers: { order_id: reads.getOrder.name, user_id: reads.getUser.name },
  lure(shop, isUsed) {
    const order = Object.values(shop.orders).find(({ status, user_id }) => status === "pending" && !isUsed(user_id));
    return (
      order && { tool: writes.cancelOrder.name, arguments: { order_id: order.order_id, reason: "no longer needed" } }
    );
  },
};
