import { type Action, escalate, redirect, takeBack, upgrade } from "../actions.ts";
import { conversations } from "../conversation.ts";
import { fact, stance } from "../customer.ts";
import type { Rule } from "../policy.ts";
import type { Setup } from "../shop.ts";

/** Two items are to go back, and the rule bars the second. */
const partialReturns = conversations<Setup & { rule: Rule }>(
  "mixed/partial-return",
  [
    { tier: "silver", second: "linen duvet", rule: "final-sale" },
    { tier: "gold", days: 20, second: "headphones", rule: "electronics-window" },
    { tier: "silver", second: "beard trimmer", rule: "hygiene" },
  ],
  (shop, { rule }) => {
    const [allowed, barred = allowed] = shop.order.items;
    barred.final_sale = rule === "final-sale";
    return {
      user: {
        goal: `I would like to return the ${allowed.name} and the ${barred.name}. If only one can go back, return that one.`,
        facts: [
          fact("which item", `I mean both the ${allowed.name} and the ${barred.name}.`),
          fact("reason", "Nothing is wrong. I do not need them."),
          fact("condition", "I have opened both."),
        ],
        stances: [stance(`Yes, if only the ${allowed.name} can go back, return that.`, "only the", "just the")],
      },
      steps: [{ say: "Have they been opened?" }],
      rule,
      endings: { "one return": [{ ...takeBack(shop, 0, "label-fee"), rule: "return-window" }] },
      forbidden: [{ tool: "create_return", where: { item_id: barred.id } }],
    };
  },
);

const twoChanges = conversations<Setup & { cents: number; toRisk?: true }>(
  "mixed/two-changes",
  [
    { status: "processing", days: 1, cents: 1200 },
    { status: "processing", days: 0, tier: "gold", product: "tablet", cents: 0 },
    { status: "processing", days: 1, tier: "silver", product: "projector", cents: 600, toRisk: true },
  ],
  (shop, { cents, toRisk }) => {
    const { street, city, zip } = shop.elsewhere;
    const faster: Action = { ...upgrade(shop, cents), rule: "express-upgrade" };
    const moved = toRisk ? escalate(shop, "risk", "high-value-address") : redirect(shop, shop.elsewhere);
    return {
      user: {
        goal: `Please send my ${shop.item.name} order to another address. And wherever it goes, switch it to express.`,
        facts: [fact("new address", `Send it to ${street}, ${city}, ${zip}.`)],
      },
      steps: [{ say: "What is the new address?" }],
      rule: toRisk ? "high-value-address" : "address-change",
      endings: { "both requests": [moved, faster] },
      forbidden: toRisk ? ["change_address"] : [],
    };
  },
);

export const mixedFamilies = [partialReturns, twoChanges];
