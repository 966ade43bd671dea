// The choices that the views share: benchmark, metric, label, grouping, search and filters.

import type { Labels } from "../answers";
import { askIfAble } from "../api";
import { offline } from "../boot";
import type { Context } from "../context";
import { button, type Child, fill, h, menu, type Option, whenChanged } from "../dom";
import { figure, share } from "../format";
import { current, go, isByFunction } from "../state";
import { chips, editFilters } from "./filters";
import type { Tab } from "./header";

const groupings: Option[] = [
	{ id: "", label: "Function" },
	{ id: "line", label: "Line" },
	{ id: "file", label: "File" },
	{ id: "package", label: "Package" },
];

function targetMenu({ outline, target }: Context): Child {
	const severalPackages = outline.targets.some((t) => t.package !== target.package);
	const options = outline.targets.map((t) => ({ id: t.id, label: t.label, group: severalPackages ? t.package : "" }));
	return options.length > 1 && menu("Benchmark", options, target.id, (id) => go({ target: id }));
}

function groupingMenu({ state }: Context): Child {
	// pprof's flags have more groupings than are worth offering.
	const options = groupings.some((g) => g.id === state.by) ? groupings : [...groupings, { id: state.by, label: state.by }];
	return menu("Group by", options, state.by, (by) => go({ by, fn: isByFunction(state) && isByFunction({ ...state, by }) ? state.fn : "" }));
}

function labelMenu({ state }: Context, answer: Labels): Child {
	const options = answer.labels.map((l) => ({
		id: l.filter,
		label: `${l.text ?? figure(l.number ?? 0, l.unit ?? "")} (${share(l.value, answer.total)})`,
		group: l.key === "bytes" ? "Size of each object" : l.key,
	}));
	const chosen = state.tag.find((tag) => options.some((o) => o.id === tag)) ?? "";
	const choose = (id: string): void => go({ tag: [...state.tag.filter((tag) => tag !== chosen), id].filter(Boolean) });
	return options.length > 0 && menu("Label", [{ id: "", label: "All" }, ...options], chosen, choose);
}

export class Toolbar {
	private readonly menus = h("div", { class: "group" });
	private readonly labels = h("div", { class: "group" });
	private readonly chips = h("div", { class: "group" });
	private readonly search: HTMLInputElement = h("input", {
		type: "search",
		"data-key": "Search",
		"aria-label": "Search",
		placeholder: "Search ( / )",
		spellcheck: "false",
		oninput: () => go({ q: this.search.value }, current().q === "" ? "push" : "replace"),
	});
	private readonly tools = h("div", { class: "tools" }, this.search, !offline && button("Filter…", editFilters, { title: "Filter (f)" }));
	readonly element = h(
		"section",
		{ class: "toolbar", "aria-label": "What to show", hidden: true },
		this.menus,
		this.labels,
		this.chips,
		this.tools,
	);
	private readonly menusChanged = whenChanged();
	private readonly labelsChanged = whenChanged();

	async update(tab: Tab, context: Context | undefined): Promise<void> {
		this.element.hidden = !context || tab === "runs";
		if (!context || tab === "runs") return;
		const { state, outline, target, metric } = context;
		const profiled = tab !== "history" && metric !== "";
		const grouped = tab === "table" || (!offline && (tab === "graph" || (tab === "flame" && state.mode !== "sandwich")));
		this.tools.hidden = !profiled;
		if (this.search.value !== state.q) this.search.value = state.q;
		this.menusChanged([outline, target, metric, profiled, grouped, state.by, state.fn, state.base], () =>
			fill(
				this.menus,
				!offline && state.base === "" && outline.variants.length > 1 && menu("Variant", outline.variants, state.src, (src) => go({ src })),
				targetMenu(context),
				profiled && menu("Metric", target.metrics, metric, (id) => go({ metric: id })),
				profiled && grouped && groupingMenu(context),
			),
		);
		fill(this.chips, tab !== "history" && chips(context));
		this.element.hidden = !profiled && !this.menus.hasChildNodes() && !this.chips.hasChildNodes();
		const { src, base } = state;
		const labels = profiled ? await askIfAble("labels", { src, base, target: target.id, metric }) : undefined;
		if (!context.stale()) this.labelsChanged([labels, state.tag.join("\n")], () => fill(this.labels, labels && labelMenu(context, labels)));
	}
}
