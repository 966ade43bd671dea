// The columns of figures that the table and the source share.

import type { Cost, Summary } from "./answers";
import { h } from "./dom";
import { change, figure, share } from "./format";

export type Side = "flat" | "cum";

export const meanings: Record<Side, string> = { flat: "in the code itself", cum: "with all that it calls" };

/** How much a cost matters: its size, or with a base the size of its change. */
export function weight(cost: Cost, side: Side): number {
	return Math.abs(cost[side] - (cost[`base_${side}`] ?? 0));
}

export function headings(summary: Summary, withShares: boolean): string[] {
	if (summary.base_total !== undefined) return ["before", "after", "change"];
	return withShares ? ["cost", "share"] : ["cost"];
}

export function cells(cost: Cost | undefined, side: Side, summary: Summary, withShares: boolean): HTMLElement[] {
	const value = cost?.[side] ?? 0;
	const cell = (n: number): HTMLElement => h("td", { class: "figure" }, n === 0 ? "" : figure(n, summary.unit));
	if (summary.base_total !== undefined) {
		const base = cost?.[`base_${side}`];
		// Instructions of another build have nothing to be compared with.
		const changed = base === undefined || (base === 0 && value === 0) ? "" : change(base, value);
		const direction = value > (base ?? 0) ? "more" : value < (base ?? 0) ? "less" : "";
		return [cell(base ?? 0), cell(value), h("td", { class: `figure ${direction}` }, changed)];
	}
	if (!withShares) return [cell(value)];
	const style = { "--share": Math.min(Math.abs(value / summary.total) || 0, 1) };
	return [cell(value), h("td", { class: "figure meter", style }, value === 0 ? "" : share(value, summary.total))];
}
