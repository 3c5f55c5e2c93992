import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

const name = { first_name: "Ana", last_name: "Ruiz" };
const address = { address1: "1 Elm St", address2: "", city: "Reno", country: "USA", state: "NV", zip: "89501" };
const person = { user_id: "ana", name, address, email: "ana@example.com" };

export const CANCEL = { name: "cancel_pending_order", arguments: { order_id: "#W1", reason: "no longer needed" } };

export function task(criteria = {}, rest = {}) {
  const instructions = { domain: "retail", reason_for_call: "Cancel #W1.\n\nBe brief.", task_instructions: "Insist." };
  const evaluation_criteria = { actions: [CANCEL], ...criteria };
  return { id: "0", user_scenario: { instructions }, initial_state: null, evaluation_criteria, ...rest };
}

const lamp = (id, price) => `"${id}": { "item_id": "${id}", "options": {}, "available": true, "price": ${price} }`;
const order = (id) => ({
  order_id: id,
  user_id: "ana",
  address,
  items: [{ name: "Lamp", product_id: "7", item_id: "20", price: 30, options: {} }],
  status: "pending",
  fulfillments: [],
  payment_history: [{ transaction_type: "payment", amount: 30, payment_method_id: "card" }],
});
const customer = { ...person, payment_methods: { card: { source: "gift_card", id: "card", balance: 5 } }, orders: [] };

/** Text, so that its numbered keys stand out of order. */
export const SHOP = `{
  "products": { "7": { "name": "Desk lamp", "product_id": "7", "variants": { ${lamp(20, "30.0")}, ${lamp(10, 32.5)} } } },
  "users": ${JSON.stringify({ ana: customer })},
  "orders": ${JSON.stringify({ "#W1": order("#W1"), "#W2": order("#W2") })}
}`;

const flyer = { ...person, dob: "1990-01-01", payment_methods: {}, saved_passengers: [], membership: "gold" };
const FILES = {
  "user_simulator/simulation_guidelines.md": "Play a customer.\n",
  "domains/retail/policy.md": "Be fair.\nBe quick.\n",
  "domains/retail/db.json": SHOP,
  "domains/retail/tasks.json": [task()],
  "domains/retail/split_tasks.json": { base: ["0"] },
  "domains/airline/policy.md": "Be safe.\n",
  "domains/airline/db.json": { flights: {}, users: { ana: { ...flyer, reservations: [] } }, reservations: {} },
  "domains/airline/tasks.json": [
    task({ actions: [{ name: "send_certificate", arguments: { user_id: "ana", amount: 50 } }] }),
  ],
  "domains/airline/split_tasks.json": { base: ["0"] },
};

/** A tiny made-up checkout, for one test. A change's path starts at data/tau2, and null leaves the file out. */
export function checkout(changes = {}) {
  const root = mkdtempSync(join(tmpdir(), "seatrial-tau2-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, content] of Object.entries({ ...FILES, ...changes })) {
    if (content === null) continue;
    const file = join(root, "data/tau2", path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content, null, 2));
  }
  return root;
}
