// What a view is given: the state, with its choices settled against what the sources have.

import type { Outline, Place, Target } from "./answers";
import { ask, NotSaved, type Params, Stopped } from "./api";
import { offline } from "./boot";
import { patternFor } from "./search";
import { followsRuns, isByFunction, isFiltered, type Patch, type State } from "./state";

export interface Context {
	state: State;
	outline: Outline;
	baseTitle: string;
	target: Target;
	/** Empty if the target has no profile. */
	metric: string;
	/** The parameters that every question about the profile starts from. */
	query: Params;
	/** What the address asks for in vain. It is said above every view. */
	alerts: string[];
	/** The selected function, unless a file or a package is selected. */
	fn: string;
	/** The grouping of the pictures. A saved file has them by function only. */
	pictureBy: string;
	/** True once a later state has overtaken this one. */
	stale(): boolean;
}

export interface View {
	element: HTMLElement;
	/** A view calls present when its element is ready to be seen, and may go on to refine it. */
	show(context: Context, present: () => void): Promise<void>;
	/** Returns true if the key meant something. */
	key?(key: string): boolean;
}

/** Gives hone's reason in place of an answer. That hone has stopped is no such reason, and is said elsewhere. */
function refusal(error: unknown): string {
	return error instanceof Error && !(error instanceof Stopped || error instanceof NotSaved) ? error.message : "";
}

/** A target or metric that the sources lack stays in the state, so that it comes back with sources that have it. */
export async function settle(asked: State, stale: () => boolean): Promise<Context> {
	const state = followsRuns(asked) && !offline ? { ...asked, ...(await ask("pin", { src: asked.src, base: asked.base })) } : asked;
	const { src, focus, ignore, hide, tag } = state;
	const [outline, base] = await Promise.all([
		ask("outline", { src, base: state.base }),
		state.base ? ask("outline", { src: state.base }).catch(refusal) : "",
	]);
	const named = outline.targets.find((t) => t.id === state.target);
	const target = named ?? outline.targets.find((t) => t.id === outline.usual);
	if (!target) throw new Error(`${outline.title} measured nothing`);
	const metric = target.metrics.find((m) => m.id === state.metric) ?? target.metrics[0];
	const query = { src, base: state.base, target: target.id, metric: metric?.id ?? "", focus, ignore, hide, tag };
	const filters = metric && isFiltered(state) ? await ask("filters", { ...query, base: "" }).catch(refusal) : "";
	const alerts = [
		typeof base === "string" ? base : "",
		!named && state.target !== "" ? `${outline.title} did not measure ${state.target}, so this is ${target.label}` : "",
		metric && ![metric.id, ""].includes(state.metric)
			? `${target.label} has no profile of ${state.metric}, so this is ${metric.label}`
			: "",
		typeof filters === "string" ? filters : filters.warnings,
	];
	return {
		state,
		outline,
		baseTitle: typeof base === "string" ? state.base : base.title,
		target,
		metric: query.metric,
		query,
		alerts: alerts.flat().filter(Boolean),
		fn: isByFunction(state) ? state.fn : "",
		pictureBy: offline ? "" : state.by,
		stale,
	};
}

/** Selects a function, from a view that has only functions whatever the grouping. */
export function selecting(state: State, fn: string, line = 0): Patch {
	return { fn, line: line ? String(line) : "", by: isByFunction(state) ? state.by : "" };
}

/** Selects a place of a picture. A saved file's pictures are by function, whatever its table is by. */
export function picking(state: State, { name, line }: Place): Patch {
	return offline ? selecting(state, name) : { fn: name, line: line ? String(line) : "" };
}

export function isPicked(state: State, { name, line }: Place): boolean {
	return name === state.fn && (!line || state.line === "" || String(line) === state.line);
}

/** Goes into what is selected: to a function's source, or to the functions in the stacks through a file or a package. */
export function entering(state: State, selection: Patch = {}): Patch {
	const after = { ...state, ...selection };
	if (isByFunction(after)) return { ...selection, view: "source" };
	return offline || after.fn === "" ? selection : { focus: patternFor(after.fn, after.by === "package"), by: "", fn: "" };
}

export function metricLabel({ target, metric }: Context): string {
	return target.metrics.find((m) => m.id === metric)?.label ?? "";
}

export function stepFor(key: string): number {
	return { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 }[key] ?? 0;
}
