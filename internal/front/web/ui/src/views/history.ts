// A target's figures over the stored runs: a plot for each unit.

import type { Choice, OtherSetting, Point } from "../answers";
import { ask } from "../api";
import type { Context, View } from "../context";
import { type Child, fill, h, link, svg } from "../dom";
import { count, measure, revision, when } from "../format";
import { Nothing, notice } from "../notices";
import { go } from "../state";

const [width, height] = [520, 200];
const margin = { left: 88, right: 16, top: 12, bottom: 26 };

/** A round step that divides a range into about four. Sizes are round in KiB and MiB. */
function tickStep(most: number, unit: string): number {
	const scale = /^B\/|bytes$/.test(unit) && most >= 10_000 ? 1024 ** Math.floor(Math.log2(most) / 10) : 1;
	const rough = most / scale / 4 || 1;
	const power = 10 ** Math.floor(Math.log10(rough));
	return scale * power * ([1, 2, 2.5, 5].find((factor) => factor * power >= rough) ?? 10);
}

function plot({ id: unit, label: name }: Choice, points: readonly Point[], open: string): HTMLElement {
	const values = points.flatMap((point) => [point.measured[unit] ?? 0, ...(point.samples[unit] ?? [])]);
	const [least, most] = [values.reduce((a, b) => Math.min(a, b), 0), values.reduce((a, b) => Math.max(a, b), 0)];
	const step = tickStep(most - least, unit);
	const [first, last] = [Math.floor(least / step), Math.max(Math.ceil(most / step), 1)];
	const x = (i: number): number => margin.left + ((i + 0.5) / points.length) * (width - margin.left - margin.right);
	const y = (value: number): number => margin.top + ((last - value / step) / (last - first)) * (height - margin.top - margin.bottom);
	const ticks = Array.from({ length: last - first + 1 }, (_, i) => (first + i) * step).map((tick) => [
		svg("line", { class: "grid", x1: margin.left, x2: width - margin.right, y1: y(tick), y2: y(tick) }),
		svg("text", { class: "tick", x: margin.left - 8, y: y(tick) + 4 }, measure(tick, unit)),
	]);
	const every = Math.ceil((points.length * (7 * Math.max(...points.map((point) => point.run.length)) + 10)) / (width - margin.left));
	const marks = points.map((point, i) => {
		const [value, previous] = [point.measured[unit], points[i - 1]];
		if (value === undefined) return undefined;
		const before = previous?.measured[unit];
		const text = `${point.run}: ${measure(value, unit)}, ${when(point.created)} ${revision(point)}`;
		return [
			before !== undefined && svg("line", { class: "trend", x1: x(i - 1), y1: y(before), x2: x(i), y2: y(value) }),
			point.samples[unit]?.map((sample) => svg("circle", { class: "sample", cx: x(i), cy: y(sample), r: 2 })),
			svg(
				"circle",
				{
					class: point.id === open ? "point selected" : "point",
					cx: x(i),
					cy: y(value),
					r: 4.5,
					onclick: () => go({ src: point.id, base: "", view: "findings" }),
				},
				svg("title", {}, text),
			),
			(points.length - 1 - i) % every === 0 && svg("text", { x: x(i), y: height - 6 }, point.run),
		];
	});
	const label = `${name} over ${count(points.length, "run")}; the table below has the figures`;
	return h(
		"figure",
		{ class: "plot" },
		h("figcaption", {}, h("b", { title: unit }, name)),
		svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label }, ticks, marks),
	);
}

function figureOf({ measured }: Point, { id }: Choice): string {
	const value = measured[id];
	return value === undefined ? "" : measure(value, id);
}

/** A column is a title, or the unit of its figures. */
function sheet(columns: readonly (string | Choice)[], rows: Child): HTMLElement {
	const head = columns.map((column) =>
		typeof column === "string"
			? h("th", { scope: "col" }, column)
			: h("th", { scope: "col", class: "figure", title: column.id }, column.label),
	);
	return h("div", { class: "sheet" }, h("table", { class: "listed" }, h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows)));
}

function table(units: readonly Choice[], points: readonly Point[], open: string): HTMLElement {
	const rows = points.map((point, i) => {
		const base = points[i - 1];
		const figures = units.map((unit) => figureOf(point, unit));
		return h(
			"tr",
			{ class: point.id === open && "selected" },
			h("th", { scope: "row" }, link({ src: point.id, base: "", view: "findings" }, {}, point.run)),
			figures.map((text) => h("td", { class: "figure" }, text)),
			[when(point.created), h("code", {}, revision(point))].map((text) => h("td", {}, text)),
			h("td", {}, base && link({ src: point.id, base: base.id, view: "compare" }, {}, `with ${base.run}`)),
		);
	});
	return sheet(["Run", ...units, "When", "Commit", "Compare"], rows.reverse());
}

function others(settings: readonly OtherSetting[], units: readonly Choice[]): Child {
	const rows = settings.map((other) =>
		h(
			"tr",
			{},
			h("th", { scope: "row" }, link({ src: other.id, base: "" }, {}, other.run)),
			units.map((unit) => h("td", { class: "figure" }, figureOf(other, unit))),
			h("td", { class: "wide wraps" }, other.differences.join(" · ")),
			h("td", {}, count(other.count, "run")),
		),
	);
	return (
		rows.length > 0 && [
			h("h2", { class: "list-title" }, "Measured in other ways"),
			sheet(["Latest", ...units, "What differs", "In all"], rows),
		]
	);
}

export class HistoryView implements View {
	readonly element = h("div", { class: "page" });

	async show({ state, target, stale }: Context, present: () => void): Promise<void> {
		const { units, points, others: unlike } = await ask("history", { src: state.src, target: target.id });
		if (points.length + unlike.length === 0) {
			throw new Nothing(
				notice(
					"No history",
					`No stored run has figures for ${target.label}.`,
					link({ view: "runs" }, { class: "button" }, "Show the runs"),
				),
			);
		}
		if (stale()) return;
		const about =
			points.length <= 1
				? "Measure it again in the same way, and each run adds a point here."
				: "Large dots are runs, and small ones their samples. All have the same machine, build settings and inputs. Runs taken apart still differ with the machine's load; hone ab rules that out.";
		fill(
			this.element,
			h("div", { class: "heading" }, h("h2", {}, target.label), h("span", { class: "muted" }, target.package)),
			h("p", { class: "muted" }, about),
			h(
				"div",
				{ class: "plots" },
				units.map((unit) => plot(unit, points, state.src)),
			),
			points.length > 0 && table(units, points, state.src),
			others(unlike, units.slice(0, 1)),
		);
		present();
	}
}
