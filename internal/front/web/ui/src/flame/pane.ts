// One flame graph on a canvas that is only as tall as its window, however deep the stacks.

import { fill, h } from "../dom";
import { amount, share, shortName } from "../format";
import { onSecondClick } from "../frame/pointer";
import { onTheme } from "../frame/theme";
import { arrange, type Marks, type Placed, paintRow, rowHeight, type Scene } from "./paint";
import type { Frame, Tree } from "./tree";

export interface PaneActions {
	/** A click, or Enter. */
	choose(frame: Frame): void;
	/** A double click, or Enter on the frame that is zoomed to. */
	open(frame: Frame): void;
	/** The arrow keys reached a frame. */
	visit?(frame: Frame): void;
}

export class Pane {
	private readonly canvas = h("canvas");
	/** An element, so that moving it repaints nothing. */
	private readonly outline = h("div", { class: "cursor", hidden: true });
	private readonly content = h("div", {}, this.canvas, this.outline);
	private readonly tip = h("div", { class: "tip", role: "status", hidden: true });
	private readonly scroller: HTMLElement;
	readonly element: HTMLElement;
	private scene: Scene | undefined;
	private rows: Placed[][] = [];
	private cursor: Frame | undefined;
	private size = "";
	private upward = false;
	/** How far the window is from the root's end, which is kept as rows come and go. */
	private fromRoot = 0;

	constructor(
		label: string,
		private readonly actions: PaneActions,
	) {
		const onclick = (event: MouseEvent): void => {
			const frame = this.frameAt(event);
			if (!frame) return;
			actions.choose(frame);
			onSecondClick(() => actions.open(frame));
		};
		this.scroller = h(
			"div",
			{
				class: "frames",
				tabindex: 0,
				role: "application",
				"aria-label": `${label}. The arrow keys move between frames.`,
				onscroll: () => this.scrolled(),
				onclick,
				onpointermove: (event: MouseEvent) => this.point(this.frameAt(event), event.clientX, event.clientY),
				onpointerleave: () => this.point(undefined, 0, 0),
			},
			this.content,
		);
		this.element = h("div", { class: "pane" }, this.scroller, this.tip);
		new ResizeObserver(() => this.size !== `${this.scroller.clientWidth} ${this.scroller.clientHeight}` && this.layOut()).observe(
			this.scroller,
		);
		onTheme(() => this.paint());
	}

	show(tree: Tree, zoomed: Frame, upward: boolean, marks: Marks): void {
		const moved = this.scene?.zoomed !== zoomed;
		if (moved || upward !== this.upward) this.point(undefined, 0, 0);
		this.scene = { ...marks, tree, zoomed };
		this.upward = upward;
		this.layOut();
		if (moved) this.reveal(tree.flame.compared && zoomed.place.owner === "" ? tree.mostChanged() : zoomed);
	}

	private get overflow(): number {
		return Math.max(this.rows.length * rowHeight - this.scroller.clientHeight, 0);
	}

	private scrolled(): void {
		const fromRoot = this.upward ? this.overflow - this.scroller.scrollTop : this.scroller.scrollTop;
		if (fromRoot === this.fromRoot) return;
		this.fromRoot = fromRoot;
		this.paint();
	}

	private scrollTo(fromRoot: number): void {
		this.fromRoot = Math.min(Math.max(fromRoot, 0), this.overflow);
		this.scroller.scrollTop = this.upward ? this.overflow - this.fromRoot : this.fromRoot;
		this.paint();
	}

	private reveal({ depth }: Frame): void {
		const [near, far] = [depth * rowHeight, (depth + 2) * rowHeight - this.scroller.clientHeight];
		if (near < this.fromRoot || far > this.fromRoot) this.scrollTo(near - this.scroller.clientHeight / 3);
	}

	private layOut(): void {
		const { clientWidth, clientHeight } = this.scroller;
		this.size = `${clientWidth} ${clientHeight}`;
		if (!this.scene || clientWidth === 0) return;
		this.rows = arrange(this.scene.zoomed, clientWidth);
		this.content.style.height = `${Math.max(this.rows.length * rowHeight, clientHeight)}px`;
		Object.assign(this.canvas.style, { width: `${clientWidth}px`, height: `${clientHeight}px` });
		const [width, height] = [Math.round(clientWidth * devicePixelRatio), Math.round(clientHeight * devicePixelRatio)];
		// Setting a size, even the same one, makes a new bitmap.
		if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
		this.scrollTo(this.fromRoot);
		this.outlineCursor();
	}

	private outlineCursor(): void {
		const { cursor } = this;
		const placed = cursor && this.rows[cursor.depth]?.find(({ frame }) => frame === cursor);
		this.outline.hidden = !placed;
		if (!placed) return;
		const [near, far] = this.upward ? ["bottom", "top"] : ["top", "bottom"];
		Object.assign(this.outline.style, {
			left: `${placed.left}px`,
			width: `${placed.width}px`,
			[near]: `${placed.frame.depth * rowHeight}px`,
			[far]: "",
		});
	}

	private topOf(depth: number): number {
		const offset = depth * rowHeight - this.fromRoot;
		return this.upward ? this.scroller.clientHeight - offset - rowHeight : offset;
	}

	private paint(): void {
		const pen = this.canvas.getContext("2d");
		if (!pen || !this.scene) return;
		const { clientWidth, clientHeight } = this.scroller;
		pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
		pen.clearRect(0, 0, clientWidth, clientHeight);
		for (let depth = Math.floor(this.fromRoot / rowHeight); depth * rowHeight < this.fromRoot + clientHeight; depth++) {
			paintRow(pen, this.rows[depth] ?? [], this.topOf(depth), this.scene);
		}
	}

	private frameAt({ clientX, clientY }: MouseEvent): Frame | undefined {
		const box = this.canvas.getBoundingClientRect();
		const depth = Math.floor((this.fromRoot + (this.upward ? box.bottom - clientY : clientY - box.top)) / rowHeight);
		const x = clientX - box.left;
		return this.rows[depth]?.find(({ left, width }) => left <= x && x < left + width)?.frame;
	}

	/** Puts the cursor on a frame, and describes it beside a point of the window. */
	private point(frame: Frame | undefined, x: number, y: number): void {
		if (!this.scene) return;
		if (frame && frame !== this.cursor) this.describe(frame, this.scene);
		this.cursor = frame;
		this.outlineCursor();
		this.tip.hidden = !frame;
		this.scroller.classList.toggle("pointing", frame !== undefined);
		if (!frame) return;
		const { offsetWidth, offsetHeight } = this.tip;
		this.tip.style.left = `${Math.max(Math.min(x + 12, innerWidth - offsetWidth - 8), 0)}px`;
		this.tip.style.top = `${y + 18 + offsetHeight > innerHeight ? y - offsetHeight - 18 : y + 18}px`;
	}

	private describe(frame: Frame, { tree, zoomed }: Scene): void {
		const { flame } = tree;
		const { name, line, flat, cum, base_flat, base_cum, owner } = frame.place;
		const inZoom = !flame.compared && zoomed.place.owner !== "" && frame.depth > zoomed.depth;
		const [self, whole] = [amount({ value: flat, base_value: base_flat }, flame), amount({ value: cum, base_value: base_cum }, flame)];
		fill(
			this.tip,
			h("b", { class: "name" }, shortName(name), line ? `:${line}` : ""),
			h(
				"div",
				{},
				"Here: ",
				h("b", {}, amount(tree.amountOf(frame), flame)),
				inZoom && `, ${share(frame.value, zoomed.value)} of ${zoomed.place.label}`,
			),
			owner !== "" && h("div", { class: "muted" }, `In all stacks: flat ${self}, cum ${whole}`),
		);
	}

	key(key: string): boolean {
		if (!this.scene) return false;
		const from = this.cursor ?? this.scene.zoomed;
		if (key === "Enter") this.actions[from === this.scene.zoomed ? "open" : "choose"](from);
		if (!key.startsWith("Arrow")) return key === "Enter";
		const row = this.rows[from.depth] ?? [];
		const at = row.findIndex(({ frame }) => frame === from);
		let next: Placed | undefined;
		if (key === "ArrowLeft" || key === "ArrowRight") next = row[at + (key === "ArrowLeft" ? -1 : 1)];
		else if ((key === "ArrowUp") === this.upward) next = this.rows[from.depth + 1]?.find(({ frame }) => frame.parent === from);
		else next = this.rows[from.depth - 1]?.find(({ frame }) => frame === from.parent);
		if (!next) return true;
		this.reveal(next.frame);
		const box = this.canvas.getBoundingClientRect();
		this.point(next.frame, box.left + next.left, box.top + this.topOf(next.frame.depth) + rowHeight / 2);
		this.actions.visit?.(next.frame);
		return true;
	}

	/** Whether the keyboard is in this pane. */
	get focused(): boolean {
		return document.activeElement === this.scroller;
	}
}
