import { offline } from "../boot";
import type { Context } from "../context";
import { button, clean, fill, h, link, svg, whenChanged } from "../dom";
import { current, type State } from "../state";
import { showHelp } from "./help";
import { chooseFiles } from "./open";
import { toggleTheme } from "./theme";

const titles = {
	findings: "Findings",
	flame: "Flame graph",
	graph: "Call graph",
	table: "Table",
	source: "Source",
	compare: "Compare",
	history: "History",
	runs: "Runs",
};

export type Tab = keyof typeof titles;

/** A saved file has no other runs, and a comparison only if it was saved with one. */
export function tabs(state: State): Tab[] {
	const all = Object.keys(titles) as Tab[];
	return offline ? all.filter((tab) => tab !== "runs" && tab !== "history" && (tab !== "compare" || state.base !== "")) : all;
}

export function tabFor(state: State): Tab {
	return tabs(state).find((tab) => tab === state.view) ?? (state.base === "" ? "findings" : "compare");
}

export class Header {
	private readonly title = h("h1");
	private readonly nav = h("nav", { "aria-label": "Views" });
	readonly element = h(
		"header",
		{},
		h(
			"span",
			{ class: "brand" },
			svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: "M1 11h14v4H1zM1 6h10v4H1zM1 1h5v4H1z" })),
			"hone",
		),
		this.title,
		this.nav,
		h(
			"div",
			{ class: "actions" },
			!offline && button("Open…", chooseFiles, { title: "Open a profile (o)" }),
			button("Theme", toggleTheme, { title: "Light or dark (t)" }),
			button("?", showHelp, { "aria-label": "Help", title: "Help (?)" }),
		),
	);

	private readonly tabsChanged = whenChanged();

	update(shown: Tab, context: Context | undefined): void {
		const title = context?.outline.title ?? "";
		this.title.title = title;
		const alone = context?.outline.run && context.outline.targets.length === 1;
		fill(this.title, title || "Nothing open", alone && ` ${context.target.label}`);
		document.title = clean(
			[titles[shown], context?.target.label !== title && context?.target.label, title, "hone"].filter(Boolean).join(" · "),
		);
		const all = tabs(current());
		this.tabsChanged([shown, all.length], () => this.drawTabs(all, shown));
	}

	private drawTabs(all: readonly Tab[], shown: Tab): void {
		fill(
			this.nav,
			all.map((tab, i) =>
				link({ view: tab }, { "data-key": tab, "aria-current": tab === shown && "page", title: `${titles[tab]} (${i + 1})` }, titles[tab]),
			),
		);
	}
}
