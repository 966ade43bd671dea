import type { Card, CardList, Findings, Step } from "../answers";
import { ask, NotSaved, Stopped } from "../api";
import type { Context, View } from "../context";
import { type Child, fill, h, link, neighbour, whenChanged } from "../dom";
import { sentence } from "../format";
import { Nothing, notes, notice, perText, warningsOf } from "../notices";
import { matcher } from "../search";
import { current, go } from "../state";
import { atStep, cardOf } from "./card";
import { centre, listing } from "./code";
import { breakdown, timeline } from "./elapsed";
import { latency } from "./latency";

const narrow = matchMedia("(max-width: 900px)");
const endings: Record<string, string> = { failed: "It failed", timeout: "It timed out", skipped: "It was skipped" };

/** Sets the number in a figure such as "187 ns/op ±2%" apart from its words. */
function tile(text: string): HTMLElement {
	const [, before, value, after] = text.match(/^(\D*?)([<-]?\d[\d.,]*(?:%| (?:[nµm]?s|[KMGTP]iB|B)\b)?)(.*)$/) ?? ["", text];
	return h("li", {}, before, h("b", {}, value), after);
}

function measured(findings: Findings): Child {
	return [
		h("div", { class: "heading" }, h("h2", {}, findings.name), h("span", { class: "muted" }, findings.package)),
		findings.figures.length > 0 && h("ul", { class: "tiles", "aria-label": "Measured" }, findings.figures.map(tile)),
		findings.leads.map((lead) => h("p", { class: "callout" }, lead)),
		findings.elapsed && breakdown(findings.elapsed, !findings.load),
		findings.load && latency(findings.load),
	];
}

function withoutFindings(findings: Findings, context: Context): Child {
	if (findings.status !== "ok")
		return [h("h3", { class: "worse" }, endings[findings.status] ?? findings.status), h("pre", {}, findings.output)];
	if (context.metric === "")
		return !findings.load && h("p", { class: "muted" }, "This was timed but not profiled, so there are no findings.");
	const text = "The profile has no samples to explain. Record for longer while the program is busy, or look at another metric.";
	return notice("No findings", text, link({ view: "flame" }, { class: "button" }, "Show the flame graph"));
}

export class FindingsView implements View {
	private readonly excerpt = h("aside", { class: "excerpt", "aria-label": "Source of the selected finding" });
	private readonly side = h("div", { class: "side" });
	readonly element = h("div", { class: "page findings" });
	private cards = new Map<Card, HTMLElement>();
	private chosen: Card | undefined;
	private readonly listChanged = whenChanged();
	private readonly choiceChanged = whenChanged();
	private readonly excerptChanged = whenChanged();

	constructor() {
		narrow.addEventListener("change", () => this.placeExcerpt());
	}

	async show(context: Context, present: () => void): Promise<void> {
		const { state } = context;
		const findings = await ask("findings", { ...context.query, base: "" });
		if (findings.unexplained) {
			throw new Nothing(
				notice("No findings", sentence(findings.unexplained), link({ view: "flame" }, { class: "button" }, "Show the flame graph")),
			);
		}
		if (context.stale()) return;
		this.listChanged([findings, state.q, context.metric === ""], () => this.draw(findings, context));
		present();
		const cards = [...this.cards.keys()];
		const named = cards.find((card) => card.id === state.finding);
		const bearing = (test: (step: Step) => boolean): Card | undefined =>
			cards.find((card) => card.steps.some((s) => s.function === state.fn && test(s)));
		const asked = named ?? bearing((s) => String(s.line) === state.line) ?? bearing(() => true);
		this.chosen = asked ?? cards.find((card) => card.steps.length > 0 && !this.cards.get(card)?.closest("details")) ?? cards[0];
		const step = named?.steps[Number(state.step)] ? Number(state.step) : 0;
		for (const [card, element] of this.cards) {
			element.classList.toggle("selected", card === this.chosen);
			for (const anchor of element.querySelectorAll<HTMLElement>("[data-step]")) {
				anchor.ariaCurrent = card === this.chosen && anchor.dataset.step === String(step) ? "step" : null;
				if (anchor.ariaCurrent && named) anchor.closest("details")?.setAttribute("open", "");
			}
		}
		this.placeExcerpt();
		const element = asked && this.cards.get(asked);
		this.choiceChanged([element], () => {
			element?.closest("details")?.setAttribute("open", "");
			element?.scrollIntoView({ block: "nearest" });
		});
		if (this.chosen) await this.showExcerpt(context, this.chosen, step);
	}

	private draw(findings: Findings, context: Context): void {
		const matches = matcher(context.state.q);
		this.cards = new Map();
		let rank = 0;
		const section = ({ title, cards, folded }: CardList): Child => {
			const elements = cards.map((card) => {
				rank++;
				const steps = card.steps.flatMap((step) => [`${step.file}:${step.line}`, step.function ?? "", step.source ?? "", step.text]);
				if (![card.function, card.kind, card.cost, card.cause, card.advice, ...steps].some((text) => matches(text))) return undefined;
				this.cards.set(card, cardOf(card, String(rank)));
				return this.cards.get(card);
			});
			if (!elements.some(Boolean)) return undefined;
			if (!folded) return [title !== "" && h("h2", { class: "list-title" }, title), elements];
			return context.state.q === "" ? h("details", {}, h("summary", {}, title), elements) : elements;
		};
		const timelines = (): Child =>
			context.state.q === "" && findings.elapsed?.timelines.map((request) => this.cards.set(request, timeline(request)).get(request));
		const [first, ...others] = findings.lists;
		const sections = [first && section(first), timelines(), others.map(section)];
		const unmatched = notice(
			"No finding matches",
			`None has “${context.state.q}” in its text or in the name of its function.`,
			link({ q: "" }, { class: "button" }, "Clear the search"),
		);
		const ranked = h("div", { class: "columns" }, h("div", { class: "cards" }, sections, notes(findings.notes)), this.side);
		fill(
			this.element,
			measured(findings),
			this.cards.size > 0 ? ranked : [findings.lists.length > 0 ? unmatched : withoutFindings(findings, context), notes(findings.notes)],
		);
	}

	/** The source stands beside the findings, or in a narrow window under the chosen one. */
	private placeExcerpt(): void {
		const card = this.chosen && this.cards.get(this.chosen);
		if (narrow.matches && card && card.nextSibling !== this.excerpt) card.after(this.excerpt);
		if (!narrow.matches) fill(this.side, this.excerpt);
	}

	private async showExcerpt(context: Context, card: Card, index: number): Promise<void> {
		const step = card.steps[index];
		const say = (title: string, text: string): void => this.excerptChanged([title, text], () => fill(this.excerpt, notice(title, text)));
		if (!step) return say("No line to show", "This cost belongs to no line that you can edit.");
		try {
			const source = await ask("excerpt", { ...context.query, base: "", finding: card.id, step: String(index) });
			if (context.stale()) return;
			if (!source.found) return say("No source", source.warnings.map(sentence).join(" "));
			this.excerptChanged([source, step], () => {
				const after = (line: number): Child => line === step.line && !step.bears && h("span", { class: "remark" }, step.text);
				const scroller = h(
					"div",
					{ class: "scroller", tabindex: 0, role: "region", "aria-label": step.file },
					listing(source, { marked: step.line, after }),
				);
				const costs = `${source.label}${perText(source)}`;
				const bar = h(
					"div",
					{ class: "bar" },
					h("b", { class: "place" }, `${step.file}:${step.line}`),
					h("span", { class: "muted end" }, costs),
				);
				fill(this.excerpt, bar, warningsOf(context, source), scroller);
				centre(scroller);
			});
		} catch (error) {
			if (context.stale()) return;
			if (error instanceof NotSaved) say("Not in this file", "A saved report holds the source of the larger findings only.");
			else say(error instanceof Stopped ? "hone has stopped" : "No source", sentence((error as Error).message));
		}
	}

	key(key: string): boolean {
		const { chosen } = this;
		if (!chosen) return false;
		const step = Number(current().step);
		if (key === "j" || key === "k") {
			go(atStep(neighbour([...this.cards.keys()], (card) => card === chosen, key === "j" ? 1 : -1) ?? chosen, 0), "replace");
		} else if (key === "ArrowLeft" || key === "ArrowRight") {
			go(atStep(chosen, Math.max(Math.min(step + (key === "ArrowLeft" ? -1 : 1), chosen.steps.length - 1), 0)), "replace");
		} else if (key === "Enter") go({ ...atStep(chosen, step), view: "source" });
		else return false;
		return true;
	}
}
