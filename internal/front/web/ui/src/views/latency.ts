// The latency distribution of a load run, on an axis where each doubling is one step.

import type { Bucket, Load } from "../answers";
import { type Child, h } from "../dom";
import { count, duration, number, share } from "../format";

const percentiles = [
	["p50", "p50"],
	["p90", "p90"],
	["p99", "p99"],
	["p999", "p99.9"],
	["max", "max"],
] as const;

function tally(title: string, counts: Record<string, number> | null): Child {
	const parts = Object.entries(counts ?? {}).filter(([, n]) => n > 0);
	return (
		parts.length > 0 &&
		h("span", { class: title === "errors" ? "worse" : "" }, `${title} ${parts.map(([name, n]) => `${name}: ${number(n)}`).join(", ")}`)
	);
}

const startOf = (bucket: Bucket): number => Math.max(bucket.from_ns ?? bucket.up_to_ns / 2, 0.5);

export function histogram(buckets: Bucket[], total: number, marked: readonly (readonly [string, number | null])[]): Child {
	const [first, last] = [buckets[0], buckets.at(-1)];
	if (!first || !last) return h("p", {}, "No request got a response.");
	const [low, high] = [Math.log2(startOf(first)), Math.log2(last.up_to_ns)];
	const at = (ns: number): string => `${100 * Math.min(Math.max((Math.log2(ns) - low) / (high - low), 0), 1)}%`;
	const tallest = Math.max(...buckets.map((bucket) => bucket.count));
	const bars = buckets.map((bucket) => {
		const text = `${count(bucket.count, "request")} (${share(bucket.count, total)}) took up to ${duration(bucket.up_to_ns)}`;
		const doublings = Math.log2(bucket.up_to_ns / startOf(bucket));
		const isNamed = doublings === 1 || buckets.length < 6 || Number.isInteger(Math.log2(bucket.up_to_ns));
		const style = { left: at(startOf(bucket)), width: `${(100 * doublings) / (high - low)}%`, "--height": bucket.count / tallest };
		return h(
			"div",
			{ class: bucket.count > 0 ? "bucket" : "bucket empty", style, title: text, role: "img", "aria-label": text },
			isNamed && h("span", {}, duration(bucket.up_to_ns)),
		);
	});
	const marks = marked.map(([label, ns], i) => {
		return ns !== null && h("div", { class: "percentile", style: { left: at(ns), "--row": i % 3 } }, h("span", {}, label));
	});
	return h("div", { class: "histogram" }, bars, marks);
}

export function latency(load: Load): HTMLElement {
	const figures = [...percentiles, ["mean", "mean"] as const].map(([key, label]) => {
		const ns = load.latency_ns[key];
		return ns !== null && h("span", {}, `${label} `, h("b", {}, duration(ns)));
	});
	return h(
		"figure",
		{ class: "plot latency" },
		h(
			"figcaption",
			{},
			h("b", {}, `Latency of ${count(load.requests, "request")}`),
			figures,
			tally("status", load.status),
			tally("errors", load.errors),
		),
		histogram(
			load.histogram ?? [],
			load.requests,
			percentiles.map(([key, label]) => [label, load.latency_ns[key]]),
		),
	);
}
