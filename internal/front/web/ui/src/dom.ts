// Builds elements. Text only ever becomes text nodes and attribute values, never markup.

import { go, href, type Patch } from "./state";

export type Child = Node | string | false | undefined | null | readonly Child[];
type Listener = (event: never) => void;
type Attributes = Readonly<Record<string, string | number | boolean | undefined | Listener | Readonly<Record<string, string | number>>>>;

/** Writes out the characters that could hide or reorder text. Tabs and line ends stay. */
export function clean(text: string): string {
	return text.replace(/(?![\t\n])[\p{Cc}\p{Bidi_Control}]/gu, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function nodes(child: Child): (Node | string)[] {
	if (Array.isArray(child)) return child.flatMap(nodes);
	if (typeof child === "string") return [clean(child)];
	return child instanceof Node ? [child] : [];
}

function build<E extends HTMLElement | SVGElement>(element: E, attributes: Attributes, children: Child): E {
	for (const [name, value] of Object.entries(attributes)) {
		if (typeof value === "function") element.addEventListener(name.slice("on".length), value as EventListener);
		// The page's policy forbids style attributes, but not properties.
		else if (typeof value === "object") for (const [key, part] of Object.entries(value)) element.style.setProperty(key, String(part));
		else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
	}
	for (const node of nodes(children)) element.append(node);
	return element;
}

export function h<T extends keyof HTMLElementTagNameMap>(
	tag: T,
	attributes: Attributes = {},
	...children: Child[]
): HTMLElementTagNameMap[T] {
	return build(document.createElement(tag), attributes, children);
}

export function svg<T extends keyof SVGElementTagNameMap>(
	tag: T,
	attributes: Attributes = {},
	...children: Child[]
): SVGElementTagNameMap[T] {
	return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Replaces an element's content. The keyboard's focus moves to the new element with the same data-key. */
export function fill(parent: Element, ...children: Child[]): void {
	const fresh = nodes(children);
	if (fresh.length === parent.childNodes.length && fresh.every((node, i) => node === parent.childNodes[i])) return;
	const focused = document.activeElement;
	const key = parent.contains(focused) ? focused?.getAttribute("data-key") : undefined;
	parent.replaceChildren();
	for (const node of fresh) parent.append(node);
	if (key) parent.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** A link to another state. Its address is worked out as it is used, since the state may have moved on. */
export function link(patch: Patch, attributes: Attributes, ...children: Child[]): HTMLAnchorElement {
	const refresh = (): void => anchor.setAttribute("href", href(patch));
	const follow = (event: MouseEvent): void => {
		event.stopPropagation();
		if (event.ctrlKey || event.metaKey || event.shiftKey) return;
		event.preventDefault();
		go(patch);
	};
	const anchor = h("a", { href: "#", onpointerenter: refresh, onfocus: refresh, onclick: follow, ...attributes }, children);
	return anchor;
}

export function button(label: string, onclick: () => void, attributes: Attributes = {}): HTMLButtonElement {
	return h("button", { type: "button", "data-key": label, onclick, ...attributes }, label);
}

export interface Option {
	id: string;
	label: string;
	group?: string;
}

export function menu(label: string, options: readonly Option[], chosen: string, choose: (id: string) => void): HTMLElement {
	const option = (o: Option): HTMLElement => h("option", { value: o.id, selected: o.id === chosen }, o.label);
	const groups = [...new Set(options.map((o) => o.group))].map((group) => {
		const members = options.filter((o) => o.group === group).map(option);
		return group ? h("optgroup", { label: clean(group) }, members) : members;
	});
	const select: HTMLSelectElement = h("select", { "data-key": label, onchange: () => choose(select.value) }, groups);
	return h("label", { class: "field" }, h("span", {}, label), select);
}

/** Runs an action only when one of its inputs is another object or value than last time. */
export function whenChanged(): (inputs: readonly unknown[], action: () => void) => void {
	let last: readonly unknown[] | undefined;
	return (inputs, action) => {
		if (last?.length === inputs.length && inputs.every((input, i) => input === last?.[i])) return;
		last = inputs;
		action();
	};
}

/** The item some steps from the current one, stopping at the ends. With no current one it is the first. */
export function neighbour<T>(items: readonly T[], isCurrent: (item: T) => boolean, steps: number): T | undefined {
	const at = items.findIndex(isCurrent);
	return items[at < 0 ? 0 : Math.min(Math.max(at + steps, 0), items.length - 1)];
}
