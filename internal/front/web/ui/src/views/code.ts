// Source with its cost in the gutter, and instructions under the lines that are open.

import type { Block, Cost, Line, Source } from "../answers";
import { cells, headings, meanings, weight } from "../costs";
import { type Child, h } from "../dom";

export interface Extras {
	/** The line to point at. */
	marked: number;
	/** Goes at the end of a line. */
	after?(line: number): Child;
	blocks?: Record<number, Block[]>;
	isOpen?(line: number): boolean;
	toggle?(line: number): void;
}

function coloured({ text, spans = [] }: Line): Child[] {
	const parts: Child[] = [];
	let at = 0;
	for (let i = 0; i < spans.length; i += 3) {
		const [from, to] = [Number(spans[i]), Number(spans[i + 1])];
		parts.push(text.slice(at, from), h("span", { class: `token-${spans[i + 2]}` }, text.slice(from, to)));
		at = to;
	}
	return [...parts, text.slice(at)];
}

function gutter(cost: Cost | undefined, source: Source): HTMLElement[] {
	return [...cells(cost, "flat", source, false), ...cells(cost, "cum", source, false)];
}

function instructions(blocks: readonly Block[], source: Source): HTMLElement[] {
	return blocks.flatMap((block) => {
		const about = [
			block.holder && `as inlined into ${block.holder}`,
			block.inlined && `from ${block.inlined}:  ${block.source ?? ""}`,
		].filter(Boolean);
		const row = (cost: Cost | undefined, ...text: Child[]): HTMLElement =>
			h("tr", { class: cost ? "instruction costly" : "instruction" }, gutter(cost, source), h("td"), h("td", { class: "text" }, text));
		return [
			...(about.length > 0 ? [row(undefined, h("i", {}, about.join(", ")))] : []),
			...block.instructions.map((one) =>
				row(one.cost, h("span", { class: "muted" }, `${one.address}  `), one.text, one.note && h("em", {}, `  ${one.note}`)),
			),
		];
	});
}

export function listing(source: Source, extras: Extras): HTMLElement {
	const most = source.lines.reduce((most, line) => Math.max(most, line.cost ? weight(line.cost, "cum") : 0), 0);
	const columns = headings(source, false);
	const titles = (["flat", "cum"] as const).flatMap((side) =>
		columns.map((column, i) =>
			h(
				"th",
				{ scope: "col", class: "figure", title: `The cost ${meanings[side]}` },
				columns.length === 1 ? side : i === 0 ? `${side} ${column}` : column,
			),
		),
	);
	const rows = source.lines.map((line, i) => {
		const { cost } = line;
		// A removed line has the base's number, which now means another.
		const number = line.removed ? -1 : line.line;
		const blocks = extras.blocks?.[number];
		const open = blocks !== undefined && extras.isOpen?.(line.line) === true;
		const toggle = (): void => extras.toggle?.(line.line);
		const fold = {
			type: "button",
			"data-key": `line ${line.line}`,
			"aria-expanded": String(open),
			"aria-label": `Instructions of line ${line.line}`,
		};
		const style = {
			"--heat": cost && most > 0 ? weight(cost, "cum") / most : 0,
			"--tone": (cost?.cum ?? 0) < (cost?.base_cum ?? 0) ? "var(--less)" : "var(--warm)",
		};
		const previous = source.lines[i - 1];
		const gap = previous && !previous.removed && !line.removed && previous.line !== number - 1;
		return [
			h(
				"tr",
				{ class: ["line", number === extras.marked && "marked", gap && "gap"].filter(Boolean).join(" "), style },
				gutter(cost, source),
				h(
					"td",
					{ class: "number" },
					blocks ? h("button", { ...fold, onclick: toggle }, String(line.line)) : line.removed ? "was" : String(number),
				),
				h(
					"td",
					{ class: "text" },
					line.removed ? h("del", {}, line.text) : coloured(line),
					line.counts && h("i", { class: "muted counts" }, `  ← ${line.counts}`),
					extras.after?.(number),
				),
			),
			open && instructions(blocks, source),
		];
	});
	const head = h("tr", {}, titles, h("th", { scope: "col", class: "number" }, "line"), h("td", { class: "wide" }));
	return h("table", { class: columns.length > 1 ? "code compared" : "code" }, h("thead", {}, head), h("tbody", {}, rows));
}

/** Brings the marked line, or else the costliest, to the middle of its scroller, and moves nothing else. */
export function centre(scroller: HTMLElement): void {
	const heat = (row: HTMLElement): number => (row.classList.contains("marked") ? 2 : Number(row.style.getPropertyValue("--heat")));
	const row = [...scroller.querySelectorAll<HTMLElement>(".line")].sort((a, b) => heat(b) - heat(a))[0];
	scroller.scrollTop = 0;
	const below = row ? row.getBoundingClientRect().top - scroller.getBoundingClientRect().top : 0;
	if (below > scroller.clientHeight * 0.8) scroller.scrollTop = below - scroller.clientHeight / 2;
}
