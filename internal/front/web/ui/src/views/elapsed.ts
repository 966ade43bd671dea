// Where the elapsed time of a request goes: as bars, and as the timelines of single requests.

import type { Bar, Elapsed, Span, Timeline } from "../answers";
import { type Child, h, link } from "../dom";
import { count, duration, share } from "../format";
import { atStep } from "./card";
import { histogram } from "./latency";

/** The class that colours each kind of part, and each state. Those that mean the same have one colour. */
const hues: Record<string, string> = {
	"pool-wait": "channel",
	"channel-wait": "channel",
	"serial-calls": "network",
	"io-wait": "network",
	"lock-contention": "lock",
	"gc-delay": "collector",
	"cpu-queue": "runnable",
};

const hue = (name: string): string => `hue-${hues[name] ?? name}`;

function toCard(bar: Bar, attributes: Parameters<typeof link>[1], ...children: Child[]): HTMLElement {
	return bar.card ? link({ view: "findings", finding: bar.card, step: "" }, attributes, children) : h("span", attributes, children);
}

function stacked(title: string, ns: number, bars: Bar[], shareOf: (bar: Bar) => number): Child {
	const pieces = bars
		.filter((bar) => shareOf(bar) >= 0.002)
		.map((bar) => {
			const text = `${bar.label}: ${share(shareOf(bar), 1)}, ${duration(shareOf(bar) * ns)}`;
			const attributes = { class: hue(bar.kind), style: { "flex-grow": shareOf(bar) }, title: text, "aria-label": text };
			return toCard(bar, bar.card ? attributes : { ...attributes, role: "img" }, shareOf(bar) >= 0.08 && text);
		});
	return [h("span", {}, title, " ", h("b", {}, duration(ns))), h("div", { class: "pieces" }, pieces)];
}

/** The load's own histogram is the better one, where there is one: it was taken with no trace running. */
export function breakdown(elapsed: Elapsed, withHistogram: boolean): HTMLElement {
	const { bars, slow_ns, outside_ns } = elapsed;
	const isMany = elapsed.p99_ns !== null;
	const legend = bars
		.filter((bar) => Math.max(bar.latency_share, bar.slow_share ?? 0) >= 0.005)
		.map((bar) => toCard(bar, {}, h("i", { class: hue(bar.kind) }), bar.label));
	const marks = (["p50", "p99"] as const).map((name) => [name, elapsed[`${name}_ns`]] as const);
	return h(
		"figure",
		{ class: "plot latency elapsed" },
		h(
			"figcaption",
			{},
			h("b", {}, isMany ? `Elapsed time of ${count(elapsed.count, `traced ${elapsed.unit}`)}` : "Elapsed time"),
			marks.map(([name, ns]) => ns !== null && h("span", {}, `${name} `, h("b", {}, duration(ns)))),
			outside_ns !== null && h("span", {}, "outside the handler ", h("b", {}, duration(outside_ns))),
		),
		h(
			"div",
			{ class: "stacks" },
			stacked(isMany || elapsed.unit === "op" ? "Mean" : "In all", elapsed.mean_ns, bars, (bar) => bar.latency_share),
			slow_ns !== null && stacked("Slowest 1%", slow_ns, bars, (bar) => bar.slow_share ?? 0),
		),
		h("div", { class: "key" }, legend),
		withHistogram && isMany && histogram(elapsed.histogram ?? [], elapsed.count, marks),
	);
}

export function timeline(request: Timeline): HTMLElement {
	const across = (ns: number): string => `${(100 * ns) / request.elapsed_ns}%`;
	const piece = (span: Span): HTMLElement => {
		const length = span.end_ns - span.start_ns;
		const step = request.steps[span.step];
		const text = [`${span.state}, ${duration(length)}`, step && `${step.file}:${step.line}`, !span.critical && "not on the critical path"]
			.filter(Boolean)
			.join(" · ");
		const attributes = {
			class: `${hue(span.state)}${span.critical ? " critical" : ""}`,
			style: { left: across(span.start_ns), width: across(length) },
			title: text,
			"aria-label": text,
		};
		const label = span.critical && length >= request.elapsed_ns / 8 && text;
		if (!step) return h("span", { ...attributes, role: "img" }, label);
		return link(atStep(request, span.step), { ...attributes, "data-step": span.step }, label);
	};
	const lanes = request.lanes.map((name, lane) => [
		h("span", { class: "muted", title: name }, name),
		h("div", { class: "lane" }, request.spans.filter((span) => span.lane === lane).map(piece)),
	]);
	const states = [...new Set(request.spans.map((span) => span.state))].map((state) => h("span", {}, h("i", { class: hue(state) }), state));
	return h(
		"article",
		{ class: "card timeline", style: { "--share": 0 } },
		h("h3", {}, h("span", { class: "cost" }, request.cost)),
		h("div", { class: "lanes" }, lanes),
		h("div", { class: "key" }, states, h("span", { class: "muted" }, "Thin spans are not on the critical path.")),
	);
}
