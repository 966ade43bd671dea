// The page's state, which lives in the URL's fragment. docs/web.md lists the names.

import { boot } from "./boot";

const blank = {
	view: "",
	src: "",
	base: "",
	target: "",
	metric: "",
	focus: "",
	ignore: "",
	hide: "",
	tag: [] as readonly string[],
	by: "",
	sort: "",
	rows: "",
	q: "",
	fn: "",
	line: "",
	mode: "",
	flip: "",
	zoom: "",
	camera: "",
	finding: "",
	step: "",
	asm: "",
};

export type State = Readonly<typeof blank>;
export type Patch = Partial<State>;

export const noFilters: Patch = { focus: "", ignore: "", hide: "", tag: [] };

export function isFiltered(state: State): boolean {
	return state.focus + state.ignore + state.hide !== "" || state.tag.length > 0;
}

/** Whether the places of the state's grouping are functions, which have source and callers. */
export function isByFunction(state: State): boolean {
	return !["file", "filepart", "package"].includes(state.by);
}

/** Whether the state names a run that a newer one can take the place of, as with @last. */
export function followsRuns({ src, base }: State): boolean {
	return /@(?!\d+([/:,]|$))/.test(`${src},${base}`);
}

export function encode(params: Readonly<Record<string, string | readonly string[]>>): string {
	// These need no escaping in a query or a fragment, and a URL reads better with them.
	const spell = (value: string): string =>
		new URLSearchParams({ v: value })
			.toString()
			.slice(2)
			.replace(/%(40|2F|2C|3A)/g, decodeURIComponent);
	return Object.entries(params)
		.flatMap(([name, values]) => [values].flat().flatMap((value) => (value === "" ? [] : [`${name}=${spell(value)}`])))
		.join("&");
}

function decode(text: string, defaults: State): State {
	const params = new URLSearchParams(text);
	const given = Object.keys(blank).filter((name) => params.has(name));
	return { ...defaults, ...Object.fromEntries(given.map((name) => [name, name === "tag" ? params.getAll(name) : params.get(name)])) };
}

const start: State = decode(boot.start, blank);

/** A fragment with no source, such as #view=flame, changes only what it names. */
export function current(): State {
	const fragment = location.hash.slice(1);
	return decode(fragment, new URLSearchParams(fragment).has("src") ? blank : start);
}

// What each part of the state stops meaning when another changes.
const dependents: [(keyof State)[], Patch][] = [
	[["src", "base", "target", "metric", "focus", "ignore", "hide", "tag", "by"], { camera: "" }],
	[["mode", "by"], { zoom: "" }],
	[["fn"], { line: "", asm: "", finding: "", step: "" }],
	[["finding"], { step: "" }],
];

export function href(patch: Patch): string {
	const state = current();
	const changed = (name: keyof State): boolean => name in patch && String(patch[name]) !== String(state[name]);
	const resets = dependents.filter(([names]) => names.some(changed)).map(([, reset]) => reset);
	return `#${encode(Object.assign({}, state, ...resets, patch))}`;
}

/** The state that opens other sources in the same view. Filters were written for the old ones, so they go. */
export function opening(src: string): Patch {
	return { ...noFilters, src, base: "", fn: "", zoom: "", q: "" };
}

const listeners: (() => void)[] = [];

export function onChange(listener: () => void): void {
	listeners.push(listener);
	addEventListener("popstate", listener);
}

/** Small steps, such as a letter typed, replace the last entry so that Back skips them. */
export function go(patch: Patch, entry: "push" | "replace" = "push"): void {
	const url = href(patch);
	if (url === href({})) return;
	if (entry === "push") history.pushState(null, "", url);
	else history.replaceState(null, "", url);
	for (const listener of listeners) listener();
}

/** Writes the whole state into the URL, so that a copy of it means the same after hone is restarted. */
export function spellOut(): void {
	history.replaceState(null, "", href({}));
}
