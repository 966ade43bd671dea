import type { Labelled, Row, Table } from "../answers";
import { ask, type Params } from "../api";
import { offline } from "../boot";
import { type Context, entering, stepFor, type View } from "../context";
import { cells, headings, meanings, type Side, weight } from "../costs";
import { button, type Child, fill, h, link, neighbour, whenChanged } from "../dom";
import { number, shortName } from "../format";
import { onSecondClick } from "../frame/pointer";
import { caveats, noSamples, notice, requireProfile, total } from "../notices";
import { matcher } from "../search";
import { current, go, type Patch, type State } from "../state";

const usualRows = 300;

export function sorted<R extends Labelled>(rows: readonly R[], sort: string): R[] {
	if (sort === "name") return rows.toSorted((a, b) => a.label.localeCompare(b.label) || (a.line ?? 0) - (b.line ?? 0));
	const [first, second]: [Side, Side] = sort === "cum" ? ["cum", "flat"] : ["flat", "cum"];
	return rows.toSorted((a, b) => weight(b, first) - weight(a, first) || weight(b, second) - weight(a, second));
}

/** The table for a search. The server is asked again only if it holds rows that the page does not. */
export async function searched(params: Params, q: string): Promise<{ table: Table; rows: Row[] }> {
	let table = await ask("table", params);
	if (q !== "" && table.omitted > 0) table = await ask("table", { ...params, q });
	const matches = matcher(q);
	return { table, rows: table.rows.filter((row) => matches(row.name, row.label, row.at ?? "")) };
}

function picking(row: Row): Patch {
	return { fn: row.name, line: row.line ? String(row.line) : "" };
}

function isSelected(row: Row, state: State): boolean {
	return row.name === state.fn && (!row.line || String(row.line) === state.line);
}

function head(table: Table, state: State): HTMLElement {
	const columns = headings(table, true);
	const sorter = (sort: string, attributes: Record<string, string | number>, ...text: Child[]): HTMLElement => {
		const order = sort === (state.sort || "flat") && (sort === "name" ? "ascending" : "descending");
		return h("th", { scope: "col", "aria-sort": order, ...attributes }, link({ sort }, { "data-key": sort }, text));
	};
	const sides = (["flat", "cum"] as const).map((side) =>
		sorter(side, { colspan: columns.length, class: "figure" }, side === "flat" ? "Flat" : "Cum", h("small", {}, meanings[side])),
	);
	const compared = table.base_total !== undefined;
	return h(
		"thead",
		{},
		h("tr", {}, sides, sorter("name", { class: "wide" }, "Name")),
		compared &&
			h(
				"tr",
				{},
				[...columns, ...columns].map((column) => h("th", { scope: "col", class: "figure minor" }, column)),
				h("td"),
			),
	);
}

function body(row: Row, table: Table): HTMLElement {
	const detail = row.at ?? shortName(row.name).match(/^[^([]*\/[^.]*/)?.[0];
	const onclick = (): void => {
		go(picking(row));
		onSecondClick(() => go(entering(current(), picking(row))));
	};
	return h(
		"tr",
		{ onclick },
		cells(row, "flat", table, true),
		cells(row, "cum", table, true),
		h(
			"td",
			{ class: "name wide", title: row.name },
			row.label,
			!row.label.includes("/") && detail && h("small", { class: row.at && "place" }, detail),
		),
	);
}

export class TableView implements View {
	private readonly bar = h("div", { class: "bar" });
	private readonly notes = h("div");
	private readonly scroller = h("div", {
		class: "scroller",
		tabindex: 0,
		role: "region",
		"aria-label": "Table. j and k move between rows.",
	});
	readonly element = h("div", { class: "view" }, this.bar, this.notes, this.scroller);
	private rows: Row[] = [];
	private elements: HTMLElement[] = [];
	private readonly changed = whenChanged();

	async show(context: Context, present: () => void): Promise<void> {
		requireProfile(context);
		const { state } = context;
		const { table, rows } = await searched({ ...context.query, by: state.by, rows: state.rows }, state.q);
		if (table.rows.length === 0 && state.q === "") throw noSamples(context, table);
		if (context.stale()) return;
		this.changed([table, context.metric, state.q, state.sort, state.rows], () => this.draw(context, table, rows));
		present();
		for (const [i, row] of this.rows.entries()) this.elements[i]?.classList.toggle("selected", isSelected(row, state));
		this.scroller.querySelector(".selected")?.scrollIntoView({ block: "nearest" });
	}

	private draw(context: Context, table: Table, rows: Row[]): void {
		const { state } = context;
		// Past this many, rows are there for the other order, and this one would have gaps.
		const most = Number(state.rows) || usualRows;
		this.rows = sorted(sorted(rows, state.sort === "name" ? "cum" : state.sort).slice(0, most), state.sort);
		this.elements = this.rows.map((row) => body(row, table));
		const left = rows.length - this.rows.length + table.omitted;
		const more = (!offline || rows.length > most) && button("Show more", () => go({ rows: String(most * 3) }, "replace"));
		const leftText =
			offline && table.omitted > 0 ? "This file holds only the costliest rows. " : `${number(left)} cheaper rows are left out. `;
		fill(this.bar, total(context, table));
		fill(this.notes, caveats(context, table));
		fill(
			this.scroller,
			rows.length === 0
				? notice("Nothing matches", `No name has “${state.q}” in it.`, link({ q: "" }, { class: "button" }, "Clear the search"))
				: h("table", { class: "costs" }, head(table, state), h("tbody", {}, this.elements)),
			left > 0 && h("p", { class: "more-rows" }, leftText, more),
		);
	}

	key(key: string): boolean {
		const state = current();
		const next = stepFor(key) !== 0 && neighbour(this.rows, (row) => isSelected(row, state), stepFor(key));
		if (next) go(picking(next), "replace");
		else if (key === "Enter") go(entering(state));
		else return false;
		return true;
	}
}
