// What the page says when it has something other than figures to show.

import type { Summary } from "./answers";
import { offline } from "./boot";
import { type Context, metricLabel } from "./context";
import { type Child, h, link } from "./dom";
import { amount, figure, sentence, share } from "./format";
import { isFiltered, noFilters } from "./state";

export function notice(title: string, text: Child, ...actions: Child[]): HTMLElement {
	return h("div", { class: "notice", role: "status" }, h("h2", {}, title), h("p", {}, text), h("div", { class: "actions" }, actions));
}

/** Thrown by a view that has a notice to show in its place. */
export class Nothing extends Error {
	constructor(readonly element: HTMLElement) {
		super("nothing to show");
	}
}

export function notes(texts: readonly string[]): Child {
	return (
		texts.length > 0 &&
		h(
			"ul",
			{ class: "notes" },
			[...new Set(texts)].map((text) => h("li", {}, sentence(text))),
		)
	);
}

export function requireProfile({ metric, target }: Context): void {
	if (metric !== "") return;
	const text = `${target.label} was timed, but not profiled. hone bench, hone run and hone attach record profiles.`;
	throw new Nothing(notice("No profile", text, link({ view: "findings" }, { class: "button" }, "Show what was measured")));
}

export function noSamples(context: Context, summary: Summary): Nothing {
	if (summary.total !== 0 && isFiltered(context.state)) {
		const text = summary.warnings.map(sentence).join(" ") || "No sample passes all of them.";
		return new Nothing(notice("The filters leave nothing", text, !offline && link(noFilters, { class: "button" }, "Clear the filters")));
	}
	const advice = context.target.metrics.length > 1 ? "Choose another metric, or record" : "Record";
	return new Nothing(
		notice("No samples", `${metricLabel(context)} is zero in this profile. ${advice} for longer while the program is busy.`),
	);
}

export function perText({ per }: Summary): string {
	return per === "total" ? "" : ` per ${per}`;
}

/** What the shares in a view are shares of. */
export function total(context: Context, summary: Summary): HTMLElement {
	const { unit, base_total: base, filtered_total: left } = summary;
	const whole = base === undefined ? figure(summary.total, unit) : amount({ value: summary.total, base_value: base }, summary);
	return h(
		"span",
		{ class: "total" },
		`${metricLabel(context)} `,
		h("b", {}, whole),
		perText(summary),
		left !== undefined && ` · the filters leave ${amount({ value: left }, summary)}`,
	);
}

/** An answer's warnings, less those that stand above every view. */
export function warningsOf({ alerts }: Context, { warnings }: Summary, ...more: string[]): Child {
	return notes([...warnings.filter((warning) => !alerts.includes(warning)), ...more]);
}

export function caveats(context: Context, summary: Summary): Child {
	const cut = `${share(summary.cut_share, 1)} is in stacks that the profiler cut short, so outer functions show less cum than they have`;
	return warningsOf(context, summary, ...(summary.cut_share >= 0.005 ? [cut] : []));
}
