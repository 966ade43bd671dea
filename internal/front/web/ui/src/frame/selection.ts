// The bar that names what is selected, with its cost and what can be done with it.

import { askIfAble } from "../api";
import { offline } from "../boot";
import { type Context, metricLabel } from "../context";
import { meanings } from "../costs";
import { fill, h, link, whenChanged } from "../dom";
import { amount, shortName } from "../format";
import { patternFor } from "../search";
import type { Patch } from "../state";
import type { Tab } from "./header";

function action(label: string, key: string, patch: Patch): HTMLElement {
	return link(patch, { class: "button", "data-key": label, title: `${label} (${key})` }, label);
}

export class SelectionBar {
	private readonly cost = h("span", { class: "cost" });
	readonly element = h("footer", { class: "selection", "aria-label": "Selection", hidden: true });
	private readonly subjectChanged = whenChanged();

	async update(tab: Tab, context: Context | undefined): Promise<void> {
		this.element.hidden = !context?.state.fn || context.metric === "" || tab === "runs" || tab === "history";
		if (!context || this.element.hidden) return;
		const { state, fn, query } = context;
		// A finding's line stays in the state for the views that have lines, and the others select its whole function.
		const byLine = tab === "findings" || tab === "source" || (state.by === "line" && (tab === "table" || !offline));
		const line = (fn !== "" && byLine && Number(state.line)) || 0;
		const pattern = patternFor(state.fn, state.by === "package");
		const adding = (patterns: string): string => (patterns === "" ? pattern : `${patterns}|${pattern}`);
		fill(
			this.element,
			h("b", { class: "name", title: state.fn }, shortName(state.fn), line > 0 && h("span", { class: "muted" }, ` line ${line}`)),
			this.cost,
			h(
				"div",
				{ class: "actions" },
				fn !== "" && [action("Source", "s", { view: "source" }), action("Callers and callees", "c", { view: "flame", mode: "sandwich" })],
				!offline && [
					action("Focus", "F", { focus: pattern }),
					action("Ignore", "I", { ignore: adding(state.ignore), fn: "" }),
					action("Hide", "H", { hide: adding(state.hide), fn: "" }),
				],
				link({ fn: "" }, { class: "button", "aria-label": "Clear the selection", title: "Clear (Esc)" }, "×"),
			),
		);
		// The last selection's cost must not stand beside this one's name.
		this.subjectChanged([state.fn, line, JSON.stringify(query)], () => fill(this.cost));
		const table = await askIfAble("table", { ...query, by: fn === "" ? state.by : line > 0 ? "line" : "", only: state.fn });
		if (!table || context.stale()) return;
		const row = table.rows.find((r) => r.name === state.fn && (r.line ?? 0) === line);
		const sides = (["flat", "cum"] as const).map(
			(side) =>
				row &&
				h(
					"span",
					{ title: `The cost ${meanings[side]}` },
					`${side} `,
					h("b", {}, amount({ value: row[side], base_value: row[`base_${side}`] }, table)),
				),
		);
		fill(this.cost, row ? sides : table.omitted === 0 && `${metricLabel(context)}: none`);
	}
}
