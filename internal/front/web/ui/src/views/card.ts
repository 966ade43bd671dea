// One finding: its cost, lines, cause, steps and fix.

import type { Card, Step } from "../answers";
import { askIfAble } from "../api";
import { selecting } from "../context";
import { button, type Child, h, link } from "../dom";
import { shortName } from "../format";
import { showDialog } from "../frame/help";
import { current, go, type Patch } from "../state";

const mostLines = 4;

/** The state that shows a finding at one of its steps. Evidence is often in a library, so it leaves the user's line selected. */
export function atStep(card: Card, index: number): Patch {
	const line = [card.steps[index], card.steps[0]].find((step) => step?.bears);
	return {
		...selecting(current(), line?.function ?? card.function, line?.line),
		view: "findings",
		finding: card.id,
		step: index ? String(index) : "",
	};
}

async function teach(kind: string): Promise<void> {
	const lesson = await askIfAble("lesson", { kind });
	if (!lesson) return;
	const side = (title: string, style: string, code: string): Child => [h("h3", { class: style }, title), h("pre", {}, code)];
	const paragraphs = lesson.text.split("\n\n").map((text) => h("p", {}, text));
	showDialog(
		kind,
		h("div", { class: "lesson" }, paragraphs, side("Before", "worse", lesson.before), side("After", "better", lesson.after)),
	);
}

/** elsewhere is for a finding of other sources than those on show; with "nowhere" its lines are not links. */
export function cardOf(card: Card, rank: string, elsewhere: Patch | "nowhere" = {}): HTMLElement {
	const patch = (index: number): Patch | undefined => (elsewhere === "nowhere" ? undefined : { ...atStep(card, index), ...elsewhere });
	const stepLink = (index: number, ...children: Child[]): HTMLElement => {
		const target = patch(index);
		return target ? link(target, { "data-key": `${card.id} ${index}`, "data-step": index }, children) : h("span", {}, children);
	};
	const row = (step: Step, index: number): HTMLElement => {
		const text = step.bears
			? [h("code", {}, step.source ?? `in ${shortName(step.function ?? "")}`), h("small", {}, step.text)]
			: h("span", {}, step.text);
		return stepLink(index, h("span", { class: "place" }, `${step.file}:${step.line}`), text);
	};
	const lines = card.steps.flatMap((step, i) => (step.bears ? [h("div", { class: "own" }, row(step, i))] : []));
	const evidence = card.steps.flatMap((step, i) => (step.bears ? [] : [h("li", {}, row(step, i))]));
	const folded = lines.length > mostLines + 1 ? lines.splice(mostLines) : [];
	const onclick = (event: Event): void => {
		const target = patch(0);
		// A drag that selects text is not a click.
		if (target && getSelection()?.isCollapsed !== false && !(event.target as Element).closest("button, summary")) go(target);
	};
	return h(
		"article",
		{ class: "card", onclick, style: { "--share": card.share ?? 0 } },
		h(
			"h3",
			{},
			rank && h("span", { class: "rank" }, rank),
			h("span", { class: "cost" }, card.cost),
			button(card.kind, () => void teach(card.kind), { class: "kind", title: "About this kind of finding" }),
		),
		lines.length > 0 &&
			h("div", { class: "lines" }, lines, folded.length > 0 && h("details", {}, h("summary", {}, `${folded.length} more lines`), folded)),
		lines.length === 0 && card.function !== "" && h("div", { class: "own" }, stepLink(0, h("code", {}, `in ${shortName(card.function)}`))),
		h("p", {}, card.cause),
		evidence.length > 0 && h("ol", { class: "steps" }, evidence),
		card.advice !== "" && h("p", { class: "fix" }, h("b", {}, "Fix "), card.advice),
		card.gain !== "" && h("p", { class: "muted" }, h("b", {}, "Gain "), card.gain),
	);
}
