// Lays frames out, and paints them.

import type { FlamePlace } from "../answers";
import { clean } from "../dom";
import { fillOf, palette } from "./palette";
import type { Frame, Tree } from "./tree";

export const rowHeight = 20;
const narrowest = 0.5;
const font = `12px ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace`;

export interface Placed {
	frame: Frame;
	left: number;
	width: number;
}

/** The frames wide enough to see, as a row for each depth, from left to right. */
export function arrange(zoomed: Frame, width: number): Placed[][] {
	const rows: Placed[][] = [];
	for (let frame: Frame | undefined = zoomed; frame; frame = frame.parent) rows[frame.depth] = [{ frame, left: 0, width }];
	const scale = width / zoomed.width;
	for (let depth = zoomed.depth; ; depth++) {
		const row: Placed[] = [];
		for (const parent of rows[depth] ?? []) {
			let { left } = parent;
			for (const frame of parent.frame.children) {
				if (frame.width * scale >= narrowest) row.push({ frame, left, width: frame.width * scale });
				left += frame.width * scale;
			}
		}
		if (row.length === 0) return rows;
		rows.push(row);
	}
}

/** Gives up the package and the receiver before any of the function's own name. */
function shorten(label: string, letters: number): string {
	let text = label;
	if (text.length > letters && !text.includes(" ")) text = text.replace(/^[^.]*\.(?=.)/, "");
	if (text.length > letters) text = text.replace(/^\(.*?\)\./, "");
	return text.length > letters ? `${text.slice(0, letters - 1)}…` : text;
}

export interface Marks {
	/** Undefined while there is no search. */
	matches: ((place: FlamePlace) => boolean) | undefined;
	isSelected(place: FlamePlace): boolean;
}

export interface Scene extends Marks {
	tree: Tree;
	zoomed: Frame;
}

export function paintRow(pen: CanvasRenderingContext2D, row: readonly Placed[], top: number, scene: Scene): void {
	const p = palette();
	pen.font = font;
	pen.textBaseline = "middle";
	pen.lineWidth = 2;
	const letter = pen.measureText("m").width;
	for (const { frame, left, width } of row) {
		const matched = frame.place.owner !== "" && scene.matches?.(frame.place) === true;
		const faded = !matched && (scene.matches !== undefined || frame.depth < scene.zoomed.depth);
		const shown = width > 3 ? width - 1 : width * 0.8;
		const { compared } = scene.tree.flame;
		pen.fillStyle = faded ? p.faded : matched && !compared ? p.match : fillOf(frame, scene.tree, p);
		pen.fillRect(left, top, shown, rowHeight - 1);
		// In a difference the colour says how the frame changed, so a match gets a border.
		const border = frame.place.owner !== "" && scene.isSelected(frame.place) ? p.text : matched && compared ? p.matchBorder : "";
		if (border !== "") {
			pen.strokeStyle = border;
			pen.strokeRect(left + 1, top + 1, Math.max(shown - 2, 0.1), rowHeight - 3);
		}
		const letters = Math.floor((width - 8) / letter);
		if (letters < 3) continue;
		pen.fillStyle = faded ? p.fadedText : p.text;
		pen.fillText(shorten(clean(frame.place.label), letters), left + 4, top + rowHeight / 2, width - 8);
	}
}
