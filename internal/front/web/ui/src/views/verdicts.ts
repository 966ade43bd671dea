// A comparison's verdicts, with each change as a bar: regressions point left, improvements right.

import type { Verdict, Verdicts } from "../answers";
import { type Child, h } from "../dom";
import { number } from "../format";
import { notes } from "../notices";

function bar(row: Verdict, { reach, threshold }: Verdicts): HTMLElement {
	const at = (gain: number): number => 50 + 50 * Math.min(Math.max(gain / reach, -1), 1);
	const between = (a: number, b: number): Record<string, string> => ({
		left: `${at(Math.min(a, b))}%`,
		width: `${Math.abs(at(a) - at(b))}%`,
	});
	return h(
		"div",
		{ class: "gauge", "aria-hidden": "true" },
		h("div", { class: "band", style: between(-threshold, threshold) }),
		row.gain !== null && h("div", { class: `gain ${row.verdict}`, style: between(0, row.gain) }),
		row.gain_from !== null && row.gain_to !== null && h("div", { class: "interval", style: between(row.gain_from, row.gain_to) }),
	);
}

function rowOf(row: Verdict, verdicts: Verdicts, footnotes: readonly string[]): HTMLElement {
	return h(
		"tr",
		{},
		h("td", { class: "name" }, row.name),
		h(
			"td",
			{ class: `verdict ${row.verdict}` },
			row.verdict || h("span", { class: "muted minor" }, row.note),
			row.verdict !== "" && row.note !== "" && h("sup", { title: row.note }, ` ${footnotes.indexOf(row.note) + 1}`),
		),
		[row.base, row.value].map((text) => h("td", { class: "figure" }, text)),
		h("td", { class: `figure ${row.verdict}` }, row.change),
		h("td", { class: "wide" }, bar(row, verdicts)),
		h("td", { class: "muted" }, [row.interval, row.evidence].filter(Boolean).join(", ")),
	);
}

/** Reasons quote lines of source between backticks. */
function quoted(text: string): Child {
	const [, before, line, after] = text.match(/^(.*?)`(.*)`( (?:began|stopped|went) .*)$/s) ?? ["", text];
	return [before, line && h("code", {}, line), after];
}

export function verdictsOf(verdicts: Verdicts): Child {
	const footnotes = [
		...new Set(verdicts.sections.flatMap((section) => section.rows.map((row) => row.verdict && row.note)).filter(Boolean)),
	];
	const reach = `${number(100 * verdicts.reach)}%`;
	const sections = verdicts.sections.map((section, i) => {
		const heading = (text: string, style = ""): HTMLElement => h("th", { scope: "col", class: style }, text);
		const axis = h(
			"td",
			{},
			section.rows.some((row) => row.gain) &&
				h("div", { class: "axis" }, h("span", {}, `← ${reach} worse`), h("span", {}, `${reach} better →`)),
		);
		return h(
			"tbody",
			{},
			section.title !== verdicts.sections[i - 1]?.title &&
				section.title !== "" &&
				h("tr", {}, h("th", { colspan: 7, class: "place" }, section.title)),
			h(
				"tr",
				{ class: "titles" },
				heading(section.unit),
				heading("verdict"),
				[verdicts.base, section.label, "change"].map((t) => heading(t, "figure")),
				axis,
				heading("interval"),
			),
			section.rows.map((row) => rowOf(row, verdicts, footnotes)),
		);
	});
	return [
		verdicts.headlines.map((line) => h("h2", { class: `headline ${line.split(":")[0]?.toLowerCase()}` }, line)),
		notes(verdicts.warnings),
		h("div", { class: "sheet" }, h("table", { class: "listed verdicts" }, sections)),
		h(
			"p",
			{ class: "muted small" },
			`Lines are intervals. The band is the threshold, ±${number(100 * verdicts.threshold)}%: a change within it counts as the same.`,
		),
		footnotes.length > 0 &&
			h(
				"ol",
				{ class: "muted small" },
				footnotes.map((note) => h("li", {}, note)),
			),

		verdicts.explanations.map(({ title, reasons }) => [
			h("h2", { class: "list-title" }, title),
			h(
				"ul",
				{ class: "reasons" },
				reasons.map((reason) => h("li", {}, quoted(reason))),
			),
		]),
	];
}
