import type { Amount, Flame, FlamePlace } from "../answers";

export interface Frame {
	place: FlamePlace;
	depth: number;
	value: number;
	base: number;
	/** The value, or with a base the larger side of each stack. */
	width: number;
	parent: Frame | undefined;
	children: Frame[];
}

/** A flame graph's frames, linked. */
export class Tree {
	readonly root: Frame;
	/** The change that gets the strongest colour. */
	readonly mostChange: number = 0;
	private static readonly made = new WeakMap<Flame, Tree>();

	static of(flame: Flame): Tree {
		const tree = Tree.made.get(flame) ?? new Tree(flame);
		Tree.made.set(flame, tree);
		return tree;
	}

	private constructor(readonly flame: Flame) {
		const { frames, places, compared } = flame;
		const path: Frame[] = [];
		const at = (i: number): number => frames[i] ?? 0;
		for (let i = 0; i < frames.length; i += compared ? 5 : 3) {
			const [depth, value] = [at(i + 1), at(i + 2)];
			const [base, width] = compared ? [at(i + 3), at(i + 4)] : [0, value];
			const frame: Frame = { place: places[at(i)] as FlamePlace, depth, value, base, width, parent: path[depth - 1], children: [] };
			frame.parent?.children.push(frame);
			path[depth] = frame;
			this.mostChange = Math.max(this.mostChange, Math.abs(value - base));
		}
		this.root = path[0] as Frame;
		this.root.width = flame.width;
	}

	/** Each frame with its own cost, or its own change: what its children do not account for. */
	*owned(): Generator<[Frame, number]> {
		const pending = [this.root];
		for (let frame = pending.pop(); frame; frame = pending.pop()) {
			yield [frame, frame.children.reduce((own, child) => own - (child.value - child.base), frame.value - frame.base)];
			for (const child of frame.children) pending.push(child);
		}
	}

	/** The frame whose own cost changed most. */
	mostChanged(): Frame {
		let [found, most] = [this.root, 0];
		for (const [frame, own] of this.owned()) if (Math.abs(own) > most) [found, most] = [frame, Math.abs(own)];
		return found;
	}

	/** Follows a path as far as it leads, so that a zoom survives a change of metric or benchmark. */
	follow(path: string): Frame {
		let frame = this.root;
		for (const id of path.split(".")) {
			const child = frame.children.find((c) => c.place.id === id);
			if (!child) break;
			frame = child;
		}
		return frame;
	}

	amountOf({ value, base }: Pick<Frame, "value" | "base">): Amount {
		if (this.flame.signed) return { value: value - base };
		return this.flame.compared ? { value, base_value: base } : { value };
	}

	/** The cost under the frames that match, counting recursion once. Frames that were left out are missed. */
	matching(matches: (place: FlamePlace) => boolean): Amount {
		const sum = { value: 0, base: 0 };
		const pending = [...this.root.children];
		for (let frame = pending.pop(); frame; frame = pending.pop()) {
			if (matches(frame.place)) {
				sum.value += frame.value;
				sum.base += frame.base;
			} else for (const child of frame.children) pending.push(child);
		}
		return this.amountOf(sum);
	}
}

export function pathTo(frame: Frame): string {
	const ids: string[] = [];
	for (let at = frame; at.parent; at = at.parent) ids.push(at.place.id);
	return ids.reverse().join(".");
}
