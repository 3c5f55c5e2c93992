import { readTool, z } from "seatrial";

const point = z.array(z.number()).length(2).describe("Cartesian coordinates, as [x, y].");
const twoPoints = z.object({ a: point, b: point });

const distance = readTool({
  name: "distance",
  description: "The straight-line distance between two points.",
  input: twoPoints,
  run: (_world, { a, b }) => ({ distance: Math.hypot(a[0] - b[0], a[1] - b[1]) }),
});

const midpoint = readTool({
  name: "midpoint",
  description: "The point halfway between two points.",
  input: twoPoints,
  run: (_world, { a, b }) => ({ midpoint: [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2] }),
});

const fromPolar = readTool({
  name: "from_polar",
  description: "The Cartesian coordinates of a point given by its radius and angle.",
  input: z.object({ radius: z.number().min(0), degrees: z.number().describe("Anticlockwise from the x axis.") }),
  run(_world, { radius, degrees }) {
    const radians = (degrees * Math.PI) / 180;
    return { point: [radius * Math.cos(radians), radius * Math.sin(radians)] };
  },
});

export const tools = [distance, midpoint, fromPolar];
