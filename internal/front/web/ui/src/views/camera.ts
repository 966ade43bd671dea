// Pans and zooms a drawing: by dragging, with the wheel or a pinch of the trackpad, and by keys.

import { go } from "../state";

const [furthest, closest] = [0.05, 4];

export class Camera {
	/** The point of the drawing that is in the middle of the window. */
	private x = 0;
	private y = 0;
	private scale = 1;
	private saving = 0;
	/** Whether the last press was a drag, and so no click. */
	dragged = false;

	constructor(
		private readonly window: SVGSVGElement,
		private readonly drawing: SVGGElement,
	) {
		let last: PointerEvent | undefined;
		window.addEventListener("pointerdown", (event) => {
			last = event;
			this.dragged = false;
		});
		window.addEventListener("pointermove", (event) => {
			if (!last || event.buttons !== 1) return;
			const [dx, dy] = [last.clientX - event.clientX, last.clientY - event.clientY];
			if (!this.dragged && Math.hypot(dx, dy) < 4) return;
			[last, this.dragged] = [event, true];
			this.pan(dx, dy);
		});
		const wheel = (event: WheelEvent): void => {
			event.preventDefault();
			const box = window.getBoundingClientRect();
			const pixels = event.deltaY * (event.deltaMode === 0 ? 1 : 20) * (event.ctrlKey ? 5 : 1);
			this.zoom(Math.exp(-pixels / 500), event.clientX - box.left - box.width / 2, event.clientY - box.top - box.height / 2);
		};
		window.addEventListener("wheel", wheel, { passive: false });
		new ResizeObserver(() => this.apply()).observe(window);
	}

	private apply(): void {
		const { clientWidth, clientHeight } = this.window;
		const [dx, dy] = [clientWidth / 2 - this.x * this.scale, clientHeight / 2 - this.y * this.scale];
		this.drawing.setAttribute("transform", `translate(${dx} ${dy}) scale(${this.scale})`);
	}

	/** Browsers limit how often a URL may change, so it follows once the movement pauses. */
	private moved(): void {
		this.apply();
		clearTimeout(this.saving);
		this.saving = setTimeout(() => this.window.isConnected && go({ camera: this.toString() }, "replace"), 250);
	}

	toString(): string {
		return [Math.round(this.x), Math.round(this.y), this.scale.toFixed(3)].join();
	}

	/** Takes what toString gave, and reports whether it made sense. */
	restore(text: string): boolean {
		const [x = Number.NaN, y = Number.NaN, scale = 0] = text.split(",").map(Number);
		if (!Number.isFinite(x + y + scale) || scale <= 0) return false;
		this.look(x, y, scale);
		return true;
	}

	look(x: number, y: number, scale = this.scale): void {
		clearTimeout(this.saving);
		[this.x, this.y, this.scale] = [x, y, scale];
		this.apply();
	}

	/** The scale at which a drawing of this size fills the window. */
	fitting(width: number, height: number): number {
		const margin = 24;
		return Math.min(
			Math.max(Math.min((this.window.clientWidth - margin) / width, (this.window.clientHeight - margin) / height), furthest),
			1.2,
		);
	}

	showAll(width: number, height: number): void {
		this.look(width / 2, height / 2, this.fitting(width, height));
		this.moved();
	}

	sees(x: number, y: number): boolean {
		return (
			Math.abs(x - this.x) * this.scale < this.window.clientWidth / 2.2 &&
			Math.abs(y - this.y) * this.scale < this.window.clientHeight / 2.2
		);
	}

	pan(dx: number, dy: number): void {
		this.x += dx / this.scale;
		this.y += dy / this.scale;
		this.moved();
	}

	/** Keeps still the point that is this far from the middle of the window. */
	zoom(factor: number, dx = 0, dy = 0): void {
		const scale = Math.min(Math.max(this.scale * factor, furthest), closest);
		this.x += dx / this.scale - dx / scale;
		this.y += dy / this.scale - dy / scale;
		this.scale = scale;
		this.moved();
	}
}
