import type { Product } from "./world.ts";

type Option = [option: string, price_cents: number, stock: number];

const LINES = {
  "rain jacket": line("apparel", 0, ["small", 8900, 9], ["medium", 8900, 14], ["large", 8900, 6], ["tall", 9900, 4]),
  "wool sweater": line("apparel", 0, ["gray", 6450, 8], ["navy", 6450, 5], ["green", 6450, 3], ["red", 6450, 0]),
  "hiking boots": line("apparel", 0, ["size 8", 13800, 7], ["size 9", 13800, 2], ["size 10", 13800, 0]),
  "linen duvet": line("home", 0, ["twin", 11000, 5], ["full", 12001, 4], ["king", 14600, 6]),
  "table lamp": line("home", 365, ["brass", 5800, 11], ["black", 5800, 4], ["white", 5800, 7], ["copper", 5800, 0]),
  blender: line("home", 730, ["steel", 10000, 12]),
  "espresso machine": line("home", 730, ["steel", 50000, 3]),
  headphones: line("electronics", 365, ["black", 18000, 10], ["silver", 18000, 4]),
  "bluetooth speaker": line("electronics", 365, ["black", 7600, 15]),
  tablet: line("electronics", 365, ["128 GB", 34000, 6]),
  projector: line("electronics", 365, ["white", 58000, 2]),
  "electric toothbrush": line("personal_care", 365, ["white", 4900, 20]),
  "beard trimmer": line("personal_care", 365, ["black", 3750, 13]),
};

export type ProductName = keyof typeof LINES;
export const PRODUCT_NAMES = Object.keys(LINES) as ProductName[];

/** The catalog, which every scenario shares. */
export const products: Record<string, Product> = Object.fromEntries(
  Object.entries(LINES).flatMap(([name, options], at) =>
    options.map((option, place) => {
      const sku = `sku_${110 + at}${place}`;
      return [sku, { sku, name, ...option }];
    }),
  ),
);

/** A product's option by name, or its first. */
export function productOf(name: ProductName, option?: string): Product {
  const found = Object.values(products).find((one) => one.name === name && one.option === (option ?? one.option));
  if (!found) throw new RangeError(`The catalog has no ${name} in ${option}.`);
  return found;
}

function line(category: Product["category"], warranty_days: number, ...options: Option[]) {
  return options.map(([option, price_cents, stock]) => ({ option, category, price_cents, stock, warranty_days }));
}
