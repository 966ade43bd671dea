import type { Arrow, Box, Graph, Labelled, Place } from "../answers";
import { ask } from "../api";
import { type Context, entering, isPicked, picking, type View } from "../context";
import { button, fill, h, neighbour, svg, whenChanged } from "../dom";
import { onSecondClick } from "../frame/pointer";
import { caveats, noSamples, requireProfile, total } from "../notices";
import { matcher } from "../search";
import { current, go, type State } from "../state";
import { Camera } from "./camera";
import { sorted } from "./table";

const legible = 0.8;
const pans: Record<string, [number, number]> = { ArrowLeft: [-80, 0], ArrowRight: [80, 0], ArrowUp: [0, -80], ArrowDown: [0, 80] };

function heat(value: number): Record<string, string> {
	return { "--heat": Math.abs(value).toFixed(3), "--tone": value < 0 ? "var(--less)" : "var(--more)" };
}

/** Where a reader would start: at the greatest change, or at the top of the hot path. */
function firstBox(graph: Graph): Box | undefined {
	if (graph.base_total === undefined) return graph.boxes.filter((box) => box.hot).sort((a, b) => a.y - b.y)[0];
	const [most] = sorted(graph.places, "flat");
	return most && graph.boxes[graph.places.indexOf(most)];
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
			onclick: () => this.camera.dragged || go({ fn: "" }),
		},
		this.drawing,
	);
	private readonly camera = new Camera(this.window, this.drawing);
	private readonly bar = h("div", { class: "bar" });
	private readonly matched = h("span", { class: "matched", role: "status" });
	private readonly notes = h("div");
	readonly element = h("div", { class: "view" }, this.bar, this.notes, this.window);
	private graph: Graph | undefined;
	private nodes: SVGElement[] = [];
	private edges: SVGElement[] = [];
	private matches: Labelled[] = [];
	private readonly searchChanged = whenChanged();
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
		const matches = matcher(state.q);
		this.matches = state.q === "" ? [] : graph.places.filter((place) => matches(place.name, place.label));
		this.mark(graph, state);
		this.count(state);
		const boxOf = (place: Labelled | undefined): Box | undefined => place && graph.boxes[graph.places.indexOf(place)];
		const [selected, match] = [boxOf(graph.places.find((place) => isPicked(state, place))), boxOf(this.matches[0])];
		this.searchChanged([match, state.q], () => match && this.reveal(match));
		this.selectionChanged([selected], () => selected && this.reveal(selected));
		this.cameraChanged(
			[graph, state.camera],
			() => this.camera.restore(state.camera) || this.frame(graph, selected ?? match ?? firstBox(graph)),
		);
	}

	private count(state: State): void {
		const at = this.matches.findIndex((place) => isPicked(state, place));
		const text = `${at < 0 ? "" : `${at + 1} of `}${this.matches.length} ${this.matches.length === 1 ? "match" : "matches"}`;
		fill(
			this.matched,
			state.q !== "" && [
				h("b", {}, this.matches.length > 0 ? text : "No box matches"),
				this.matches.length > 0 && [
					button("‹", () => this.key("N"), { "aria-label": "Previous match", title: "Previous match (N)" }),
					button("›", () => this.key("n"), { "aria-label": "Next match", title: "Next match (n)" }),
				],
			],
		);
	}

	private node(box: Box, place: Place): SVGElement {
		const { x, y, width, height } = box;
		const onclick = (event: Event): void => {
			event.stopPropagation();
			if (this.camera.dragged) return;
			const selection = picking(current(), place);
			go(selection);
			onSecondClick(() => go(entering(current(), selection)));
		};
		return svg(
			"g",
			{ class: box.hot ? "node hot" : "node", style: heat(box.heat), onclick },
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
		fill(this.notes, caveats(context, graph));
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
			this.matched,
			h(
				"span",
				{ class: "legend" },
				graph.note,
				h("span", { class: "key" }, colours, graph.arrows.some((a) => a.dashes !== "none") && " Dotted: through frames left out."),
			),
		);
	}

	/** Fades all but what the search matches and the selection's calls. */
	private mark(graph: Graph, state: State): void {
		const selected = graph.places.map((place) => isPicked(state, place));
		const matched = graph.places.map((place) => this.matches.includes(place));
		const calls = graph.arrows.filter((a) => selected[a.from] || selected[a.to]);
		const fading = state.q !== "" || selected.includes(true);
		this.nodes.forEach((node, i) => {
			node.classList.toggle("selected", selected[i]);
			node.classList.toggle("match", matched[i]);
			node.classList.toggle("faded", fading && !selected[i] && !matched[i] && !calls.some((a) => a.from === i || a.to === i));
		});
		for (const [i, arrow] of graph.arrows.entries()) this.edges[i]?.classList.toggle("faded", fading && !calls.includes(arrow));
	}

	/** Shows all if it can then be read, and otherwise starts at one box. */
	private frame(graph: Graph, start: Box | undefined): void {
		const fitting = this.camera.fitting(graph.width, graph.height);
		if (fitting >= legible) {
			this.camera.look(graph.width / 2, graph.height / 2, fitting);
			return;
		}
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

	private nextMatch(steps: number): void {
		const state = current();
		const at = this.matches.findIndex((place) => isPicked(state, place));
		const next = this.matches.at(at < 0 ? Math.min(steps, 0) : (at + steps) % this.matches.length);
		if (next) go(picking(state, next), "replace");
	}

	key(key: string): boolean {
		if (!this.graph) return false;
		const pan = pans[key];
		if (pan) this.camera.pan(...pan);
		else if (key === "+" || key === "=" || key === "-") this.camera.zoom(key === "-" ? 1 / 1.3 : 1.3);
		else if (key === "0") this.camera.showAll(this.graph.width, this.graph.height);
		else if (key === "Enter") go(entering(current()));
		else if (key === "n" || key === "N") this.nextMatch(key === "n" ? 1 : -1);
		else if (key === "j" || key === "k") {
			const state = current();
			const next = neighbour(this.graph.places, (place) => isPicked(state, place), key === "j" ? 1 : -1);
			if (next) go(picking(state, next), "replace");
		} else return false;
		return true;
	}
}
