import type { Owner } from "../answers";
import { h } from "../dom";
import { isDark } from "../frame/theme";
import type { Frame, Tree } from "./tree";

type Colour = readonly [number, number, number];

interface Palette {
	owners: Record<Owner, Colour>;
	/** Neighbours of one owner are mixed with a little of this, to tell them apart. */
	shade: Colour;
	same: Colour;
	more: Colour;
	less: Colour;
	match: string;
	matchBorder: string;
	text: string;
	faded: string;
	fadedText: string;
}

const light: Palette = {
	owners: { user: [251, 173, 96], library: [146, 208, 150], standard: [148, 192, 240], runtime: [202, 200, 214], "": [222, 224, 228] },
	shade: [255, 255, 255],
	same: [232, 233, 236],
	more: [240, 104, 90],
	less: [92, 152, 240],
	match: "#f0a8ec",
	matchBorder: "#a51d9e",
	text: "#16181d",
	faded: "#eceef1",
	fadedText: "#5c6470",
};

const dark: Palette = {
	owners: { user: [164, 84, 20], library: [44, 112, 66], standard: [46, 94, 156], runtime: [80, 80, 98], "": [56, 60, 68] },
	shade: [20, 22, 27],
	same: [54, 58, 66],
	more: [186, 48, 42],
	less: [36, 98, 200],
	match: "#9c3596",
	matchBorder: "#f28cec",
	text: "#f6f7f9",
	faded: "#23272e",
	fadedText: "#9aa3b0",
};

export function palette(): Palette {
	return isDark() ? dark : light;
}

function mix([r, g, b]: Colour, to: Colour, share: number): string {
	const part = (from: number, to: number): number => Math.round(from + (to - from) * Math.min(share, 1));
	return `rgb(${part(r, to[0])},${part(g, to[1])},${part(b, to[2])})`;
}

export function fillOf(frame: Frame, tree: Tree, p: Palette): string {
	if (!tree.flame.compared) return mix(p.owners[frame.place.owner], p.shade, (Number.parseInt(frame.place.id, 36) % 8) / 26);
	// The frame's own relative change counts as much as its part in the whole.
	const change = frame.value - frame.base;
	const strength = change === 0 ? 0 : Math.sqrt(Math.abs(change) / Math.sqrt(frame.width * tree.mostChange));
	return mix(p.same, change > 0 ? p.more : p.less, strength);
}

export function legend(compared: boolean): HTMLElement[] {
	const p = palette();
	const entries: Record<string, Colour> = compared
		? { more: p.more, less: p.less, "the same": p.same }
		: { "your code": p.owners.user, libraries: p.owners.library, "standard library": p.owners.standard, runtime: p.owners.runtime };
	return Object.entries(entries).map(([text, colour]) =>
		h("span", { class: "swatch", style: { "--colour": mix(colour, colour, 0) } }, text),
	);
}
