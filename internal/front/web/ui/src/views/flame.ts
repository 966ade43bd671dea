import type { Amount, Flame, FlamePlace } from "../answers";
import { ask, askIfAble, available, type Params } from "../api";
import { offline } from "../boot";
import { type Context, entering, isPicked, picking, selecting, type View } from "../context";
import { button, fill, h, link } from "../dom";
import type { Marks } from "../flame/paint";
import { legend } from "../flame/palette";
import { Pane, type PaneActions } from "../flame/pane";
import { type Frame, pathTo, Tree } from "../flame/tree";
import { amount, shortName } from "../format";
import { onTheme } from "../frame/theme";
import { caveats, noSamples, notice, requireProfile, total } from "../notices";
import { bestTotal, matcher } from "../search";
import { current, go, type Patch } from "../state";

const modes = [
	["", "Top down", "Each function, and then what it calls"],
	["inverted", "Inverted", "Where the cost falls, and then who calls it (i)"],
	["sandwich", "Callers and callees", "All the stacks through the selected function (c)"],
] as const;

function pickingFrame({ place }: Frame): Patch {
	return place.owner === "" ? { fn: "" } : picking(current(), place);
}

function marksFor({ state }: Context): Marks {
	const matches = matcher(state.q);
	const known = new Map<FlamePlace, boolean>();
	const test = (place: FlamePlace): boolean => {
		if (!known.has(place)) known.set(place, matches(place.name, place.label));
		return known.get(place) === true;
	};
	return { matches: state.q === "" ? undefined : test, isSelected: (place) => isPicked(state, place) };
}

function recursion({ root }: Tree): string {
	const calls = root.children.reduce((sum, child) => sum + child.value, 0);
	// Figures per operation are not whole, and their sums are a little off.
	return calls > root.value * 1.000001
		? ". With recursion, a stack counts for each of its calls, so they add up to more than the whole."
		: "";
}

export class FlameView implements View {
	private readonly whole = new Pane("Flame graph", {
		choose: (frame) => go({ ...pickingFrame(frame), zoom: pathTo(frame) }),
		open: (frame) => frame.parent && go(entering(current(), pickingFrame(frame))),
		visit: (frame) => go(pickingFrame(frame), "replace"),
	});
	private readonly pivot: PaneActions = {
		choose: (frame) => go(selecting(current(), frame.place.name)),
		open: (frame) => go(entering(current(), selecting(current(), frame.place.name))),
	};
	private readonly callers = new Pane("Callers", this.pivot);
	private readonly callees = new Pane("Callees", this.pivot);
	private readonly captions = [h("h2", { class: "caption" }), h("h2", { class: "caption" })] as const;
	private readonly bar = h("div", { class: "bar" });
	private readonly matched = h("span", { class: "matched", role: "status" });
	private readonly legend = h("span", { class: "legend" });
	private readonly notes = h("div");
	private readonly body = h("div", { class: "panes" });
	readonly element = h("div", { class: "view flame" }, this.bar, this.notes, this.body);
	private compared = false;
	/** The finer tree for the last zoom, which also serves for any zoom within it. */
	private refined: { of: Flame; zoom: string; tree: Tree } | undefined;

	constructor() {
		onTheme(() => fill(this.legend, legend(this.compared)));
	}

	async show(context: Context, present: () => void): Promise<void> {
		requireProfile(context);
		const { state } = context;
		const sandwich = state.mode === "sandwich";
		const query = { ...context.query, by: sandwich ? "" : context.pictureBy };
		const params = { ...query, mode: state.mode === "inverted" ? state.mode : "" };
		const flame = await ask("flame", params);
		if (flame.width === 0) throw noSamples(context, flame);
		if (context.stale()) return;
		const marks = marksFor(context);
		this.describe(context, flame);
		present();
		await Promise.all([
			sandwich ? this.showSandwich(context, marks) : this.showWhole(context, params, flame, marks),
			this.countMatches(context, query, flame, marks),
		]);
	}

	private describe(context: Context, flame: Flame): void {
		const { mode, zoom, flip } = context.state;
		this.compared = flame.compared;
		fill(this.legend, legend(flame.compared));
		fill(this.notes, caveats(context, flame));
		fill(
			this.bar,
			h(
				"div",
				{ class: "segments", role: "group", "aria-label": "Direction" },
				modes.map(([id, label, title]) => link({ mode: id }, { "data-key": label, "aria-current": id === mode && "true", title }, label)),
			),
			mode !== "sandwich" && [
				button("Flip", () => go({ flip: flip ? "" : "1" }), { "aria-pressed": String(flip !== ""), title: "Put the root at the bottom" }),
				zoom !== "" && button("Reset zoom", () => go({ zoom: "" }), { title: "Reset zoom (0)" }),
			],
			total(context, flame),
			this.matched,
			this.legend,
		);
	}

	/** Zooms at once with the frames at hand, and then asks for those that were too narrow to send. */
	private async showWhole(context: Context, params: Params, flame: Flame, marks: Marks): Promise<void> {
		const { zoom, flip } = context.state;
		const draw = (shown: Tree): void => this.whole.show(shown, shown.follow(zoom), flip !== "", marks);
		const known = this.refined?.of === flame && `${zoom}.`.startsWith(`${this.refined.zoom}.`) ? this.refined : undefined;
		fill(this.body, this.whole.element);
		const tree = Tree.of(flame);
		draw(known?.tree ?? tree);
		// At up to twice the size, what was left out is still no wider than a pixel or so.
		const coarse = zoom !== "" && (pathTo(tree.follow(zoom)) !== zoom || tree.follow(zoom).width < tree.root.width / 2);
		if (known?.zoom === zoom || !coarse || !flame.pruned || offline) return;
		const finer = await askIfAble("flame", { ...params, zoom });
		if (!finer || context.stale()) return;
		this.refined = { of: flame, zoom, tree: Tree.of(finer) };
		draw(this.refined.tree);
	}

	private async showSandwich(context: Context, marks: Marks): Promise<void> {
		const { fn, query } = context;
		const topDown = link({ mode: "" }, { class: "button" }, "Show the whole graph");
		if (fn === "")
			return fill(this.body, notice("Select a function", "Click one in any view, to see who calls it and what it calls.", topDown));
		if (!available("flame", { ...query, mode: "callers", fn })) {
			return fill(
				this.body,
				notice("Not in this file", "A saved report holds the callers and callees of the hot functions only.", topDown),
			);
		}
		const side = (mode: string): Promise<Tree> => ask("flame", { ...query, mode, fn }).then(Tree.of);
		const [callers, callees] = await Promise.all([side("callers"), side("callees")]);
		if (context.stale()) return;
		if (callers.root.width === 0)
			return fill(this.body, notice("No cost here", `No sample of this metric passes through ${shortName(fn)}.`, topDown));
		const { label } = callers.root.place;
		fill(this.captions[0], "Who calls ", h("b", {}, label), recursion(callers));
		fill(this.captions[1], "What ", h("b", {}, label), " calls", recursion(callees));
		fill(this.body, this.captions[0], this.callers.element, this.captions[1], this.callees.element);
		this.callers.show(callers, callers.root, true, marks);
		this.callees.show(callees, callees.root, false, marks);
	}

	/** Any tree gives the same total, and the top-down one is the likeliest to be whole. */
	private async countMatches(context: Context, query: Params, shown: Flame, { matches }: Marks): Promise<void> {
		if (!matches) return fill(this.matched);
		const flame = offline ? await ask("flame", query) : shown;
		const say = (text: string): void => fill(this.matched, "Matched ", h("b", {}, text));
		const write = (total: Amount): string => amount(total, flame);
		const seen = Tree.of(flame).matching(matches);
		if (!flame.pruned) return say(write(seen));
		if (offline) return say(bestTotal(seen, flame.places.slice(1).filter(matches), write));
		// Frames that were left out may match too, and only the server has them.
		say(`${flame.compared ? "about" : "at least"} ${write(seen)}`);
		const exact = await askIfAble("search", { ...query, q: context.state.q });
		if (exact && !context.stale()) say(write(exact));
	}

	key(key: string): boolean {
		const { mode, zoom } = current();
		if (key === "i") go({ mode: mode === "inverted" ? "" : "inverted" });
		else if (key === "0") go({ zoom: "" });
		else if (key === "-") go({ zoom: zoom.split(".").slice(0, -1).join(".") });
		else return (mode !== "sandwich" ? this.whole : this.callers.focused ? this.callers : this.callees).key(key);
		return true;
	}
}
