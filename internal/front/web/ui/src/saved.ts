// The answers in a saved file, as pack.go stores them.

import type { Params } from "./api";
import { boot } from "./boot";

const unpacked = new Map<string, unknown>();

function unpack(item: unknown): unknown {
	if (typeof item !== "string") return item;
	if (!unpacked.has(item)) {
		const value = boot.saved?.values[Number.parseInt(item, 36)];
		if (Array.isArray(value)) unpacked.set(item, value.map(unpack));
		else if (typeof value === "object")
			unpacked.set(item, Object.fromEntries(Object.entries(value ?? {}).map(([name, part]) => [name, unpack(part)])));
		else unpacked.set(item, value);
	}
	return unpacked.get(item);
}

// The same list as in export.go. Other parameters only refine an answer, and a file has the finest already.
function indexOf(route: string, params: Params): string | undefined {
	const names = route === "outline" ? ["src"] : ["target", "metric", "by", "mode", "fn", "finding", "step", "kind"];
	return boot.saved?.answers[[route, ...names.map((name) => params[name] ?? "")].join("\n")];
}

export function isSaved(route: string, params: Params): boolean {
	return indexOf(route, params) !== undefined;
}

export function savedAnswer(route: string, params: Params): unknown {
	return unpack(indexOf(route, params));
}
