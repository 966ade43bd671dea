// Two sides: the verdicts, the findings that came or went, and the differential flame graph.

import type { Answers, Card, Run } from "../answers";
import { ask, askIfAble, Stopped, uploads } from "../api";
import { offline } from "../boot";
import type { Context, View } from "../context";
import { button, type Child, fill, h, link, menu, type Option, whenChanged } from "../dom";
import { sentence, when } from "../format";
import { Nothing, notice } from "../notices";
import { go, type Patch } from "../state";
import { cardOf } from "./card";
import { FlameView } from "./flame";
import { measuredBy } from "./runs";
import { verdictsOf } from "./verdicts";

function sides({ state, outline, baseTitle }: Context, runs: readonly Run[]): HTMLElement {
	const options: Option[] = runs.toReversed().flatMap((run) => {
		const about = `${measuredBy(run)} · ${when(run.created)}`;
		const whole = { id: run.run, label: `${[run.run, ...run.names].join(" @")} · ${about}` };
		const variants = run.variants.map((label, i) => ({
			id: i === run.variants.length - 1 ? run.run : `${run.run}/${i}`,
			label: `${run.run} ${label} · ${about}`,
		}));
		return run.error ? [] : variants.length > 1 ? variants : [whole];
	});
	const others = new Map([...uploads, [state.src, outline.title], [state.base, baseTitle || "Choose…"]]);
	for (const [id, label] of others) if (!options.some((option) => option.id === id)) options.unshift({ id, label });
	return h(
		"div",
		{ class: "sides" },
		menu("Before", options, state.base, (base) => go({ base })),
		menu(
			"After",
			options.filter((option) => option.id !== ""),
			state.src,
			(src) => go({ src }),
		),
		state.base !== "" && button("Swap", () => go({ src: state.base, base: state.src })),
	);
}

/** The likeliest comparison: that of hone ab, with its baseline first, or with the last run that measured the same. */
async function suggestion({ outline, target, state }: Context): Promise<Child> {
	const offer = (patch: Patch, label: string): Child => link(patch, { class: "button primary" }, label);
	const [baseline, last] = [outline.variants[0], outline.variants.at(-1)];
	if (baseline && last && baseline !== last) {
		if (state.src !== baseline.id) return offer({ base: baseline.id }, `Compare with ${baseline.label}`);
		return offer({ src: last.id, base: baseline.id }, `Compare ${last.label} with ${baseline.label}`);
	}
	const points = (await askIfAble("history", { src: state.src, target: target.id }))?.points ?? [];
	const earlier = points[points.findIndex((point) => point.run === outline.run) - 1];
	return earlier && offer({ base: earlier.id }, `Compare with ${earlier.run}`);
}

function invitation(offer: Child): HTMLElement {
	return notice(
		"Choose what to compare with",
		"Any stored run or dropped profile can be either side. Every view then shows the difference.",
		offer,
	);
}

function changed({ state, target }: Context, changes: Answers["changes"]): Child {
	if (changes.unexplained) return h("p", { class: "muted" }, sentence(`Findings cannot be compared: ${changes.unexplained}`));
	// A saved file does not hold the base's own findings.
	const inBase = offline ? "nowhere" : { src: state.base, base: "" };
	const column = (title: string, cards: Card[], elsewhere?: Patch | "nowhere"): HTMLElement => {
		const elements = cards.map((card) => cardOf(card, "", elsewhere));
		return h(
			"section",
			{ class: "cards" },
			h("h2", { class: "list-title" }, title, h("small", {}, target.label)),
			elements,
			cards.length === 0 && h("p", { class: "muted" }, "None."),
		);
	};
	return h(
		"div",
		{ class: "columns even" },
		column("Findings that went", changes.went, inBase),
		column("Findings that came", changes.came),
	);
}

export class CompareView implements View {
	private readonly flame = new FlameView();
	private readonly sides = h("div");
	private readonly verdicts = h("div");
	private readonly difference = h("div", { class: "sheet difference" });
	private readonly changes = h("div");
	private readonly results = h(
		"div",
		{},
		this.verdicts,
		this.changes,
		h("h2", { class: "list-title" }, "Where the cost moved"),
		this.difference,
	);
	readonly element = h("div", { class: "page" });
	private readonly sidesChanged = whenChanged();
	private readonly verdictsChanged = whenChanged();
	private readonly changesChanged = whenChanged();

	async show(context: Context, present: () => void): Promise<void> {
		const { src, base } = context.state;
		const [list, comparison, offer] = await Promise.all([
			askIfAble("runs", {}),
			base === "" ? undefined : ask("comparison", { src, base }),
			base === "" && suggestion(context),
		]);
		if (context.stale()) return;
		const runs = list?.runs ?? [];
		this.sidesChanged([src, base, JSON.stringify(runs), uploads.size], () => fill(this.sides, !offline && sides(context, runs)));
		fill(this.element, this.sides, comparison ? this.results : invitation(offer));
		this.verdictsChanged([comparison], () => {
			fill(
				this.verdicts,
				comparison &&
					(comparison.unjudged === undefined ? verdictsOf(comparison) : h("p", { class: "callout" }, sentence(comparison.unjudged))),
			);
			// These were of other sides.
			this.changesChanged([], () => fill(this.changes));
			fill(this.difference);
		});
		present();
		if (comparison) await Promise.all([this.showChanges(context), this.showDifference(context)]);
	}

	private async showChanges(context: Context): Promise<void> {
		const changes = await askIfAble("changes", { ...context.query, metric: "" });
		if (!context.stale()) this.changesChanged([changes, context.target], () => fill(this.changes, changes && changed(context, changes)));
	}

	private async showDifference(context: Context): Promise<void> {
		try {
			await this.flame.show(context, () => fill(this.difference, this.flame.element));
		} catch (error) {
			if (error instanceof Stopped) throw error;
			if (!context.stale())
				fill(
					this.difference,
					error instanceof Nothing ? error.element : notice("No profiles to compare", sentence((error as Error).message)),
				);
		}
	}

	/** The arrow keys scroll the page, unless the keyboard is in the flame graph. */
	key(key: string): boolean {
		return this.difference.contains(document.activeElement) && this.flame.key(key);
	}
}
