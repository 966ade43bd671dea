import type { Run, Target } from "../answers";
import { ask } from "../api";
import type { Context } from "../context";
import { type Child, h, link } from "../dom";
import { bytes, count, revision, when } from "../format";
import { notice } from "../notices";
import { opening } from "../state";

/** Each with its class. A narrow window leaves out those that are aside. */
const columns = Object.entries({
	Run: "",
	Measured: "",
	Kind: "aside",
	When: "aside",
	Commit: "aside",
	Go: "aside",
	Size: "figure aside",
	Compare: "",
});

export function measuredBy({ targets }: Run): string {
	return targets.slice(0, 2).join(", ") + (targets.length > 2 ? ` and ${targets.length - 2} more` : "");
}

function comparing(run: Run, open: Run | undefined): Child {
	if (run.kind === "ab") return link({ ...opening(run.run), target: "", base: `${run.run}/0`, view: "compare" }, {}, "its variants");
	if (!open || run === open || !run.targets.some((name) => open.targets.includes(name))) return undefined;
	const [base, src] = Number(run.run.slice(1)) < Number(open.run.slice(1)) ? [run.run, open.run] : [open.run, run.run];
	return link({ src, base, target: "", view: "compare" }, { "aria-label": `Compare ${src} with ${base}` }, `with ${open.run}`);
}

function row(run: Run, open: Run | undefined, target: Target | undefined): HTMLElement {
	if (run.error)
		return h("tr", {}, h("th", { scope: "row" }, run.run), h("td", { colspan: columns.length - 1, class: "worse" }, run.error));
	const tags = [...run.names.map((name) => `@${name}`), run.incomplete && "incomplete", run.imported && "imported"];
	const opener = { ...opening(run.run), ...(!run.targets.includes(target?.label ?? "") && { target: "", metric: "" }), view: "findings" };
	return h(
		"tr",
		{ class: run === open && "selected" },
		h("th", { scope: "row" }, link(opener, { "data-key": run.run }, run.run)),
		h(
			"td",
			{ class: "wide" },
			link(opener, { tabindex: -1 }, measuredBy(run)),
			tags.map((tag) => tag && h("span", { class: "kind" }, tag)),
		),
		[run.kind, when(run.created), h("code", {}, revision(run)), run.go_version].map((text) => h("td", { class: "aside" }, text)),
		h("td", { class: "figure aside" }, bytes(run.bytes)),
		h("td", {}, comparing(run, open)),
	);
}

export async function showRuns(context: Context | undefined): Promise<HTMLElement> {
	const list = await ask("runs", {});
	if (list.runs.length === 0)
		return notice("No stored runs", "hone bench, run, attach, load and ab each store one. You can also drop a profile on this page.");
	const open = list.runs.find((run) => run.run === context?.outline.run);
	const head = h(
		"tr",
		{},
		columns.map(([title, style]) => h("th", { scope: "col", class: style }, title)),
	);
	return h(
		"div",
		{ class: "page" },
		h(
			"div",
			{ class: "heading" },
			h("h2", {}, "Stored runs"),
			h("span", { class: "muted" }, `${count(list.runs.length, "run")}, ${bytes(list.bytes)}`),
		),
		h(
			"div",
			{ class: "sheet" },
			h(
				"table",
				{ class: "listed" },
				h("thead", {}, head),
				h(
					"tbody",
					{},
					list.runs.toReversed().map((run) => row(run, open, context?.target)),
				),
			),
		),
	);
}
