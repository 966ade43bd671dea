// The keys that work in every view. Most press a control that is on the page, so they do just what it does.

import { current, go } from "../state";
import { tabs } from "./header";
import { showHelp } from "./help";
import { chooseFiles } from "./open";
import { toggleTheme } from "./theme";

function control<E extends HTMLElement>(key: string): E | null {
	return document.querySelector<E>(`:is(.toolbar, .selection) [data-key="${key}"]`);
}

function cycle(key: string, steps: number): void {
	const select = control<HTMLSelectElement>(key);
	if (!select) return;
	select.selectedIndex = (select.selectedIndex + steps + select.length) % select.length;
	select.dispatchEvent(new Event("change"));
}

const actions: Record<string, () => void> = {
	"/": () => control<HTMLInputElement>("Search")?.select(),
	f: () => control("Filter…")?.click(),
	l: () => control("Label")?.focus(),
	m: () => cycle("Metric", 1),
	M: () => cycle("Metric", -1),
	b: () => cycle("Benchmark", 1),
	B: () => cycle("Benchmark", -1),
	s: () => control("Source")?.click(),
	c: () => control("Callers and callees")?.click(),
	F: () => control("Focus")?.click(),
	I: () => control("Ignore")?.click(),
	H: () => control("Hide")?.click(),
	o: chooseFiles,
	t: toggleTheme,
	"?": showHelp,
	Escape: () => go(current().q === "" ? { fn: "" } : { q: "" }),
};

/** The page itself never scrolls, so with the focus outside the view these keys would do nothing. */
function scrollView(key: string, backwards: boolean): boolean {
	const scrollers = "main :is(.page, .scroller, .frames)";
	const scroller = document.querySelector(scrollers);
	if (!scroller || document.activeElement?.closest(`${scrollers}, .functions`)) return false;
	const [line, page, all] = [40, 0.875 * scroller.clientHeight, scroller.scrollHeight];
	const top = { ArrowDown: line, ArrowUp: -line, PageDown: page, PageUp: -page, " ": backwards ? -page : page, End: all, Home: -all }[key];
	if (top) scroller.scrollBy({ top });
	return top !== undefined;
}

export function listenForKeys(inView: (key: string) => boolean): void {
	addEventListener("keydown", (event) => {
		const { key } = event;
		const within = (selector: string): boolean => event.target instanceof Element && event.target.closest(selector) !== null;
		// AltGr, which some keyboards need for / and ?, also reports Ctrl and Alt.
		const modified = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
		if (modified || document.querySelector("dialog[open]") || (key === "Enter" && within("a"))) return;
		if ((key === "Enter" || key === " ") && within("button, summary")) return;
		if (within("input, select")) {
			if (key === "Escape" || (key === "Enter" && within("input"))) (event.target as HTMLElement).blur();
			if (key === "Enter" && within("input")) inView("n");
			if (key !== "Escape" || within("select")) return;
		}
		const tab = /^[1-9]$/.test(key) ? tabs(current())[Number(key) - 1] : undefined;
		if (tab) go({ view: tab });
		else if (actions[key]) actions[key]();
		else if (!inView(key) && !scrollView(key, event.shiftKey)) return;
		event.preventDefault();
	});
}
