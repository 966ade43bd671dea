import type { Arrow, Box, Graph, Place } from "../answers";
import { ask } from "../api";
import { offline } from "../boot";
import { type Context, selecting, type View } from "../context";
import { button, fill, h, neighbour, svg, whenChanged } from "../dom";
import { caveats, noSamples, requireProfile, total } from "../notices";
import { matcher } from "../search";
import { current, go, type Patch, type State } from "../state";
import { Camera } from "./camera";

const legible = 0.8;
const pans: Record<string, [number, number]> = { ArrowLeft: [-80, 0], ArrowRight: [80, 0], ArrowUp: [0, -80], ArrowDown: [0, 80] };

function heat(value: number): Record<string, string> {
	return { "--heat": Math.abs(value).toFixed(3), "--tone": value < 0 ? "var(--less)" : "var(--more)" };
}

function picking({ name, line }: Place): Patch {
	return offline ? selecting(current(), name) : { fn: name, line: line ? String(line) : "" };
}

function isSelected(place: Place, state: State): boolean {
	return place.name === state.fn && (!place.line || state.line === "" || String(place.line) === state.line);
}

function edge(a: Arrow): SVGElement {
	return svg(
		"g",
		{ class: "edge", style: heat(a.heat) },
		svg("title", {}, a.tooltip),
		svg("path", { d: a.path, class: "line", "stroke-width": a.thickness, "stroke-dasharray": a.dashes }),
		svg("path", { d: a.head, class: "head" }),
		svg("text", { x: a.label_x, y: a.label_y }, a.label),
	);
}

export class GraphView implements View {
	private readonly drawing = svg("g");
	private readonly window = svg(
		"svg",
		{
			class: "graph",
			tabindex: 0,
			role: "application",
			"aria-label": "Call graph. j and k move between functions.",
			onclick: () => this.click({ fn: "" }),
		},
		this.drawing,
	);
	private readonly camera = new Camera(this.window, this.drawing);
	private readonly bar = h("div", { class: "bar" });
	private readonly notes = h("div");
	readonly element = h("div", { class: "view" }, this.bar, this.notes, this.window);
	private graph: Graph | undefined;
	private nodes: SVGElement[] = [];
	private edges: SVGElement[] = [];
	private readonly graphChanged = whenChanged();
	private readonly cameraChanged = whenChanged();
	private readonly selectionChanged = whenChanged();

	async show(context: Context, present: () => void): Promise<void> {
		requireProfile(context);
		const { state } = context;
		const graph = await ask("graph", { ...context.query, by: context.pictureBy });
		if (graph.boxes.length === 0) throw noSamples(context, graph);
		if (context.stale()) return;
		this.graphChanged([graph, context.metric], () => this.draw(context, graph));
		present();
		this.mark(graph, state);
		const selected = graph.boxes[graph.places.findIndex((place) => isSelected(place, state))];
		this.selectionChanged([selected], () => selected && this.reveal(selected));
		this.cameraChanged([graph, state.camera], () => this.camera.restore(state.camera) || this.frame(graph, selected));
	}

	private click(patch: Patch): void {
		if (!this.camera.dragged) go(patch);
	}

	private node(box: Box, place: Place): SVGElement {
		const { x, y, width, height } = box;
		const onclick = (event: Event): void => {
			event.stopPropagation();
			this.click(picking(place));
		};
		return svg(
			"g",
			{ class: box.hot ? "node hot" : "node", style: heat(box.heat), onclick, ondblclick: () => go({ ...picking(place), view: "source" }) },
			svg("title", {}, box.tooltip),
			svg("rect", { x, y, width, height, rx: 5 }),
			box.lines.map((line) =>
				svg("text", { x: x + width / 2, y: line.y, "font-size": line.size, "font-weight": line.bold && "bold" }, line.text),
			),
		);
	}

	private draw(context: Context, graph: Graph): void {
		this.graph = graph;
		this.nodes = graph.boxes.map((box, i) => this.node(box, graph.places[i] as Place));
		this.edges = graph.arrows.map(edge);
		fill(this.drawing, this.edges.toReversed(), this.nodes);
		fill(this.notes, caveats(graph));
		const colours =
			graph.base_total === undefined ? "Larger: more flat. Redder: more cum. Thick border: the hot path." : "Red: more. Blue: less.";
		fill(
			this.bar,
			h(
				"div",
				{ class: "segments", role: "group", "aria-label": "Zoom" },
				button("−", () => this.key("-"), { "aria-label": "Zoom out" }),
				button("+", () => this.key("+"), { "aria-label": "Zoom in" }),
				button("Show all", () => this.key("0")),
			),
			total(context, graph),
			h("span", { class: "legend" }, `${graph.note} ${colours}`),
		);
	}

	/** Fades all but what the search matches and the selection's calls. */
	private mark(graph: Graph, state: State): void {
		const matches = matcher(state.q);
		const selected = graph.places.map((place) => isSelected(place, state));
		const matched = graph.places.map((place) => state.q !== "" && matches(place.name));
		const calls = graph.arrows.filter((a) => selected[a.from] || selected[a.to]);
		const fading = state.q !== "" || selected.includes(true);
		this.nodes.forEach((node, i) => {
			node.classList.toggle("selected", selected[i]);
			node.classList.toggle("match", matched[i]);
			node.classList.toggle("faded", fading && !selected[i] && !matched[i] && !calls.some((a) => a.from === i || a.to === i));
		});
		for (const [i, arrow] of graph.arrows.entries()) this.edges[i]?.classList.toggle("faded", fading && !calls.includes(arrow));
	}

	/** Shows all if it can then be read, and otherwise starts at the selection or the top of the hot path. */
	private frame(graph: Graph, selected: Box | undefined): void {
		const fitting = this.camera.fitting(graph.width, graph.height);
		if (fitting >= legible) {
			this.camera.look(graph.width / 2, graph.height / 2, fitting);
			return;
		}
		const start = selected ?? graph.boxes.filter((box) => box.hot).sort((a, b) => a.y - b.y)[0];
		const within = (wanted: number, size: number, room: number): number => {
			const half = room / legible / 2 - 16;
			return size <= 2 * half ? size / 2 : Math.min(Math.max(wanted, half), size - half);
		};
		const x = start ? start.x + start.width / 2 : graph.width / 2;
		this.camera.look(
			within(x, graph.width, this.window.clientWidth),
			within(start?.y ?? 0, graph.height, this.window.clientHeight),
			legible,
		);
	}

	private reveal(box: Box): void {
		const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
		if (!this.camera.sees(x, y)) this.camera.look(x, y);
	}

	key(key: string): boolean {
		if (!this.graph) return false;
		const pan = pans[key];
		if (pan) this.camera.pan(...pan);
		else if (key === "+" || key === "=" || key === "-") this.camera.zoom(key === "-" ? 1 / 1.3 : 1.3);
		else if (key === "0") this.camera.showAll(this.graph.width, this.graph.height);
		else if (key === "Enter") go({ view: "source" });
		else if (key === "j" || key === "k") {
			const state = current();
			const next = neighbour(this.graph.places, (place) => isSelected(place, state), key === "j" ? 1 : -1);
			if (next) go(picking(next), "replace");
		} else return false;
		return true;
	}
}
