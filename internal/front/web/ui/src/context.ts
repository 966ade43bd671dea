// What a view is given: the state, with its choices settled against what the sources have.

import type { Outline, Target } from "./answers";
import { ask, askIfAble, type Params } from "./api";
import { offline } from "./boot";
import { isByFunction, type Patch, type State } from "./state";

export interface Context {
	state: State;
	outline: Outline;
	baseTitle: string;
	target: Target;
	/** Empty if the target has no profile. */
	metric: string;
	/** The parameters that every question about the profile starts from. */
	query: Params;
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

/** A target or metric that the sources lack stays in the state, so that it comes back with sources that have it. */
export async function settle(state: State, stale: () => boolean): Promise<Context> {
	const [outline, base] = await Promise.all([
		ask("outline", { src: state.src }),
		state.base ? askIfAble("outline", { src: state.base }) : undefined,
	]);
	const { targets } = outline;
	const shared = targets.find((t) => base?.targets.some((other) => other.id === t.id));
	const target = targets.find((t) => t.id === state.target) ?? shared ?? targets.find((t) => t.metrics.length > 0) ?? targets[0];
	if (!target) throw new Error(`${outline.title} measured nothing`);
	const metric = (target.metrics.find((m) => m.id === state.metric) ?? target.metrics[0])?.id ?? "";
	const { src, focus, ignore, hide, tag } = state;
	return {
		state,
		outline,
		baseTitle: base?.title ?? state.base,
		target,
		metric,
		query: { src, base: state.base, target: target.id, metric, focus, ignore, hide, tag },
		fn: isByFunction(state) ? state.fn : "",
		pictureBy: offline ? "" : state.by,
		stale,
	};
}

/** Selects a function, from a view that has only functions whatever the grouping. */
export function selecting(state: State, fn: string, line = 0): Patch {
	return { fn, line: line ? String(line) : "", by: isByFunction(state) ? state.by : "" };
}

export function metricLabel({ target, metric }: Context): string {
	return target.metrics.find((m) => m.id === metric)?.label ?? "";
}

export function stepFor(key: string): number {
	return { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 }[key] ?? 0;
}
