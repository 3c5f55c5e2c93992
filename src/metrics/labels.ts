import type { Cell } from "../grading/row.ts";
import type { Axis } from "./scores.ts";

/** A cell by its level on each of `axes`: `scripted/naive · loadout full · intensity 0.3`. */
export function labelOf(cell: Partial<Cell>, axes: readonly Axis[]): string {
  return axes
    .filter((axis) => cell[axis] !== undefined)
    .map((axis) => (axis === "agent" ? cell.agent : `${axis} ${cell[axis]}`))
    .join(" · ");
}
