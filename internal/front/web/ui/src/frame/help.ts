import { button, type Child, h } from "../dom";

const sections: Record<string, [keys: string, meaning: string][]> = {
	Anywhere: [
		["1…8", "Switch view"],
		["/", "Search"],
		["f", "Filter"],
		["m M", "Next or previous metric"],
		["b B", "Next or previous benchmark"],
		["l", "Choose a label"],
		["Esc", "Clear the search, then the selection"],
		["o", "Open a profile"],
		["t", "Light or dark"],
		["?", "This help"],
	],
	"The selected function": [
		["s", "Source"],
		["c", "Callers and callees"],
		["F I H", "Focus on it, ignore it, hide it"],
	],
	"Findings, table and source": [
		["j k", "Next or previous finding or function"],
		["← →", "Previous or next step of a finding"],
		["Enter", "Open the source"],
		["a", "Show or hide all instructions"],
	],
	"Flame graph": [
		["← ↑ ↓ →", "Move between frames"],
		["Enter", "Zoom to the frame, then open its source"],
		["- 0", "Zoom out one level, or fully"],
		["i", "Inverted"],
	],
	"Call graph": [
		["j k", "Next or previous function"],
		["n N", "Next or previous match"],
		["← ↑ ↓ →", "Pan"],
		["+ - 0", "Zoom in, zoom out, show all"],
	],
};

const terms: [string, string][] = [
	["Flat", "The cost of the code itself."],
	["Cum", "Flat, and the cost of all that it calls."],
	[
		"A finding's share",
		"Of CPU time without setup. It includes the line's part of garbage collection, so it can be more than the line's cum.",
	],
	["Search", "Marks what matches. A filter changes which samples count."],
];

function list(title: string, entries: [Child, string][]): HTMLElement {
	const rows = entries.map(([term, meaning]) => [h("dt", {}, term), h("dd", {}, meaning)]);
	return h("section", {}, h("h3", {}, title), h("dl", {}, rows));
}

/** Shows a dialog, and takes it away once closed. */
export function showDialog(title: string, ...content: Child[]): HTMLDialogElement {
	const dialog: HTMLDialogElement = h(
		"dialog",
		{ "aria-label": title, onclose: () => dialog.remove(), onclick: (event: Event) => event.target === dialog && dialog.close() },
		h(
			"div",
			{},
			h(
				"div",
				{ class: "heading" },
				h("h2", {}, title),
				button("Close", () => dialog.close()),
			),
			content,
		),
	);
	document.body.append(dialog);
	dialog.showModal();
	return dialog;
}

export function showHelp(): void {
	const keys = Object.entries(sections).map(([title, entries]) =>
		list(
			title,
			entries.map(([keys, meaning]) => [keys.split(" ").map((key) => h("kbd", {}, key)), meaning]),
		),
	);
	showDialog("Help", h("div", { class: "help" }, keys, list("Words", terms)));
}
