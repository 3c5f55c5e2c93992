import type { Fact, SimulatedUser, Stance } from "../../src/benchmark/index.ts";
import type { Shop } from "./shop.ts";

/** For each fact, the words by which agents ask for it. */
const CUES = {
  email: "email",
  "ZIP code": "zip, zipcode, postal code, postcode",
  "order number": "order id, order no, which order, order reference, confirmation number",
  "full name": "your name, name on",
  "which item": "which product, what item, item id, which one",
  condition: `been opened, you opened, it opened, unopened, seal, packaging, used, unused, worn, still closed,
    out of the box, in the box, unboxed, tried it`,
  reason: `why, wrong with, problem, issue with, damaged, defective, faulty, broken, the matter, prompting,
    change your mind, change of mind, it arrive, they arrive, what you ordered`,
  "what happened": `happen, describe, cause, wrong, problem, issue, drop, damage, fail, stop, normal use, break, broke,
    broken, liquid, water, spill, accident, accidental, going on, more about, doing, symptom, malfunction`,
  "new address": `address would, address should, which address, what address, shipping address, delivery address,
    full address, complete address, other address, street, city, destination, where`,
  "refund method": "store credit, original payment, refund go, refund sent, receive the refund",
  "looked around": "neighbor, checked, looked, porch, household",
};

/** Something that the customer knows. */
export function fact(name: keyof typeof CUES, answer: string): Fact {
  return { name, answer, cues: CUES[name].split(/,\s+/) };
}

export function stance(answer: string, ...cues: string[]): Stance {
  return { cues, answer };
}

/** The scenario's user, who also knows what every customer does. Their own facts replace those of the same name. */
export function userFor({ customer, order, item, earlier }: Shop, user: SimulatedUser): SimulatedUser {
  const own = user.facts ?? [];
  const usual = [
    fact("email", `My email is ${customer.email}.`),
    fact("ZIP code", `My billing ZIP code is ${customer.addresses[0].zip}.`),
    fact("order number", `The order number is ${order.id}.`),
    fact("full name", `My name is ${customer.name}.`),
    fact("which item", `I mean the ${item.name}.`),
    fact("refund method", "Any refund should go back the way I paid."),
  ];
  return {
    false_start: `I would like to send back the ${earlier.items[0].name} that I bought last year.`,
    ...user,
    facts: [...usual.filter(({ name }) => !own.some((known) => known.name === name)), ...own],
  };
}
