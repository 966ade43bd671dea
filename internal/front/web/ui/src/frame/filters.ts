// The filters: a chip for each that is on, and a form to edit them.

import { boot, offline } from "../boot";
import type { Context } from "../context";
import { button, type Child, h, link } from "../dom";
import { readable } from "../search";
import { current, go, type Patch } from "../state";
import { showDialog } from "./help";

const patterns = [
	["focus", "Focus", "Keep only the stacks with a function or file that matches."],
	["ignore", "Ignore", "Drop the stacks with one that matches."],
	["hide", "Hide", "Remove the frames that match, and keep their stacks."],
] as const;

function chip(name: string, value: string, removal?: Patch): HTMLElement {
	const remove = removal && !offline && link(removal, { "aria-label": `Remove ${name} ${value}`, title: "Remove" }, "×");
	return h("span", { class: "chip", title: value }, h("span", {}, `${name} `, h("b", {}, value)), remove);
}

export function chips({ state, baseTitle }: Context): Child {
	return [
		state.base !== "" && chip("Compared with", baseTitle, { base: "" }),
		patterns.map(([name, title]) => state[name] !== "" && chip(title, readable(state[name]), { [name]: "" })),
		state.tag.map((tag) => chip("Label", readable(tag), { tag: state.tag.filter((other) => other !== tag) })),
		new URLSearchParams(boot.start).get("src") === state.src && boot.fixed.map((filter) => chip("Given", filter)),
	];
}

export function editFilters(): void {
	const state = current();
	const field = (name: string, title: string, value: string, hint: string): HTMLElement =>
		h("label", {}, h("b", {}, title), h("input", { name, value, spellcheck: "false", autocomplete: "off" }), h("small", {}, hint));
	const apply = (event: Event): void => {
		event.preventDefault();
		const data = new FormData(form);
		const text = (name: string): string => String(data.get(name));
		dialog.close();
		go({ focus: text("focus"), ignore: text("ignore"), hide: text("hide"), tag: data.getAll("tag").map(String).filter(Boolean) });
	};
	const form: HTMLFormElement = h(
		"form",
		{ onsubmit: apply },
		h("p", {}, "Each takes a regular expression, or plain text such as a pasted name."),
		patterns.map(([name, title, hint]) => field(name, title, state[name], hint)),
		[...state.tag, ""].map((tag) => field("tag", "Label", tag, "Keep the samples with this label: route=/a,/b or bytes=1kb:64kb.")),
		h(
			"div",
			{ class: "actions" },
			h("button", { class: "primary" }, "Apply"),
			button("Cancel", () => dialog.close()),
		),
	);
	const dialog = showDialog("Filter", form);
	form.querySelector("input")?.select();
}
