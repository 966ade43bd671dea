import type { Assembly, Findings, Row, Source, Table } from "../answers";
import { ask, askIfAble, available } from "../api";
import { type Context, selecting, stepFor, type View } from "../context";
import { button, type Child, fill, h, link, neighbour, whenChanged } from "../dom";
import { type Frame, Tree } from "../flame/tree";
import { amount, change, figure, shortName } from "../format";
import { caveats, noSamples, notes, notice, perText, requireProfile } from "../notices";
import { current, go } from "../state";
import { atStep } from "./card";
import { centre, listing } from "./code";
import { searched, sorted } from "./table";

const mostListed = 100;

/**
 * With nothing selected, the user's own code is of more use than the allocator: the function with the greatest
 * cost, or change, once that of the libraries is charged to their callers.
 */
async function usualFunction({ query }: Context, rows: readonly Row[]): Promise<string> {
	const flame = await askIfAble("flame", query);
	const charged = new Map<string, number>();
	const bearers = new Map<Frame | undefined, string | undefined>();
	for (const [frame, own] of flame ? Tree.of(flame).owned() : []) {
		const name = frame.place.owner === "user" ? frame.place.name : bearers.get(frame.parent);
		bearers.set(frame, name);
		if (name !== undefined) charged.set(name, (charged.get(name) ?? 0) + own);
	}
	const size = (row: Row): number => Math.abs(charged.get(row.name) ?? 0);
	return rows.toSorted((a, b) => size(b) - size(a))[0]?.name ?? "";
}

function toggleAll(): void {
	go({ asm: current().asm === "" ? "all" : "" }, "replace");
}

export class SourceView implements View {
	private readonly list = h("nav", { class: "functions", "aria-label": "Functions" });
	private readonly bar = h("div", { class: "bar" });
	private readonly notes = h("div");
	private readonly scroller = h("div", { class: "scroller", tabindex: 0, role: "region", "aria-label": "Source" });
	readonly element = h("div", { class: "split" }, this.list, h("div", { class: "view" }, this.bar, this.notes, this.scroller));
	private rows: Row[] = [];
	private fn = "";
	/** What was last known of the listing on show, so that opening a line does not draw it bare first. */
	private known: { source: Source; fn: string; assembly?: Assembly; findings?: Findings } | undefined;
	private readonly listChanged = whenChanged();
	private readonly codeChanged = whenChanged();
	private readonly placeChanged = whenChanged();

	async show(context: Context, present: () => void): Promise<void> {
		requireProfile(context);
		const { state, query } = context;
		const { table, rows } = await searched(query, state.q);
		if (table.rows.length === 0 && state.q === "") throw noSamples(context, table);
		const all = sorted(
			rows.filter((row) => available("source", { ...query, fn: row.name })),
			state.sort,
		);
		const fn = context.fn || (await usualFunction(context, all));
		const listed = all.filter((row, i) => i < mostListed || row.name === fn);
		const source = fn !== "" && available("source", { ...query, fn }) ? await ask("source", { ...query, fn }) : undefined;
		if (context.stale()) return;
		[this.rows, this.fn] = [listed, fn];
		present();
		this.listChanged([table, state.q, state.sort, fn], () => this.drawList(context, table));
		if (!source?.lines.length) {
			this.drawNothing(context, source);
			return;
		}
		const known = this.known?.source === source && this.known.fn === fn ? this.known : { source, fn };
		this.known = known;
		const draw = (): void => {
			if (context.stale()) return;
			this.codeChanged([source, fn, known.assembly, known.findings, state.asm, state.line], () =>
				this.drawCode(context, source, known.assembly, known.findings),
			);
		};
		draw();
		this.placeChanged([source, state.line], () => centre(this.scroller));
		// Causes can take seconds to find, and the listing is whole without them.
		void askIfAble("findings", { ...query, base: "" }).then((findings) => {
			known.findings = findings;
			draw();
		});
		known.assembly = await askIfAble("assembly", { ...query, fn });
		draw();
	}

	private drawList({ state }: Context, table: Table): void {
		const side = state.sort === "cum" ? "cum" : "flat";
		const cost = (row: Row): string => {
			const base = row[`base_${side}`];
			return base === undefined ? figure(row[side], table.unit) : change(base, row[side]);
		};
		const entry = (row: Row): HTMLElement =>
			link(
				selecting(state, row.name),
				{ "data-key": row.name, title: row.name, "aria-current": row.name === this.fn && "true" },
				h("span", { class: "name" }, row.label),
				h("span", { class: "figure" }, cost(row)),
			);
		const orders = ["flat", "cum"].map((sort) => link({ sort }, { "data-key": sort, "aria-current": sort === side && "true" }, sort));
		fill(
			this.list,
			h("div", { class: "bar" }, h("span", { class: "muted" }, "Functions by"), h("div", { class: "segments" }, orders)),
			this.rows.map(entry),
			this.rows.length === 0 && h("p", { class: "more-rows" }, "Nothing matches."),
		);
		this.list.querySelector(":scope > [aria-current]")?.scrollIntoView({ block: "nearest" });
	}

	private drawNothing(context: Context, source: Source | undefined): void {
		const name = shortName(this.fn);
		let element = notice(
			"No cost here",
			`${name} has no samples of this metric in ${context.target.label}. Choose another metric or function.`,
		);
		if (!source) element = notice("Not in this file", `A saved report holds the source of the hot functions only, and ${name} is not one.`);
		if (this.fn === "") element = notice("Select a function", "Choose one from the list, or click one in any view.");
		this.codeChanged([element], () => fill(this.scroller, element));
		fill(this.bar);
		fill(this.notes);
	}

	private drawCode(context: Context, source: Source, assembly: Assembly | undefined, findings: Findings | undefined): void {
		const { state } = context;
		const blocks = assembly?.lines ?? {};
		const open = new Set(state.asm === "all" ? Object.keys(blocks) : state.asm.split(",").filter(Boolean));
		const toggle = (line: number): void => {
			if (!open.delete(String(line))) open.add(String(line));
			go({ ...(context.fn === "" && selecting(state, this.fn)), asm: [...open].join() }, "replace");
		};
		const cards = findings?.lists.flatMap((list) => (list.folded ? [] : list.cards)) ?? [];
		const after = (line: number): Child =>
			cards.map((card) => {
				const step = card.steps.findIndex((s) => s.function === this.fn && s.line === line);
				return step >= 0 && link(atStep(card, step), { class: "kind", title: card.cause }, card.kind);
			});
		fill(
			this.bar,
			h("h2", { class: "name", title: this.fn }, shortName(this.fn).replace(/^[^([]*\//, "")),
			h("span", { class: "place" }, source.file),
			source.cost &&
				h(
					"span",
					{ class: "total" },
					"cum ",
					h("b", {}, amount({ value: source.cost.cum, base_value: source.cost.base_cum }, source)),
					perText(source),
				),
			Object.keys(blocks).length > 0 &&
				button("Instructions", toggleAll, {
					class: "end",
					"aria-pressed": String(open.size > 0),
					title: "Show or hide all instructions (a)",
				}),
		);
		const warnings = source.found ? source.warnings : [];
		const missing = assembly?.missing ? [`There are no instructions: ${assembly.missing}`] : [];
		fill(
			this.notes,
			caveats(context, { ...source, warnings: [...warnings, ...missing] }),
			source.found && open.size > 0 && notes(assembly?.warnings ?? []),
		);
		fill(
			this.scroller,
			!source.found && notice("No source, only the cost of each line", notes(source.warnings)),
			listing(source, { marked: Number(state.line), blocks, isOpen: (line) => open.has(String(line)), toggle, after }),
		);
	}

	key(key: string): boolean {
		const next = (key === "j" || key === "k") && neighbour(this.rows, (row) => row.name === this.fn, stepFor(key));
		if (next) go(selecting(current(), next.name), "replace");
		else if (key === "a") toggleAll();
		else return false;
		return true;
	}
}
