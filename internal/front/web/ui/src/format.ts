// Writes figures as hone's text does. A test compares the two.

import type { Amount, Summary } from "./answers";

/** toFixed, but with an exact half going to the even digit, as in Go. */
function fixed(value: number, decimals: number): string {
	const extra = 30;
	const long = value.toFixed(decimals + extra);
	const kept = long.slice(0, -extra).replace(/\.$/, "");
	return /^50+$/.test(long.slice(-extra)) && /[02468]$/.test(kept) ? kept : value.toFixed(decimals);
}

function grouped(digits: string): string {
	return digits.replace(/\B(?=(\d{3})+$)/g, ",");
}

export function number(value: number): string {
	const magnitude = Math.abs(value);
	if (magnitude >= 99.95) return grouped(fixed(value, 0));
	const text = fixed(value, magnitude > 0 ? Math.min(2 - Math.floor(Math.log10(magnitude)), 6) : 0);
	return text.includes(".") ? text.replace(/\.?0*$/, "") : text;
}

function scaled(value: number, step: number, [name, ...larger]: string[]): string {
	return Math.abs(value) >= 999.5 && larger.length > 0 ? scaled(value / step, step, larger) : `${number(value)} ${name}`;
}

export function duration(ns: number): string {
	return scaled(ns, 1000, ["ns", "µs", "ms", "s"]);
}

export function bytes(size: number): string {
	return Math.abs(size) < 10_000 ? `${number(size)} B` : scaled(size, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]);
}

const nanosecondsIn = new Map([
	["nanoseconds", 1],
	["microseconds", 1e3],
	["milliseconds", 1e6],
	["seconds", 1e9],
]);

/** A figure in a profile's unit. */
export function figure(value: number, unit: string): string {
	const size = nanosecondsIn.get(unit);
	if (size) return duration(value * size);
	if (unit === "bytes") return bytes(value);
	return unit === "count" || unit === "" ? number(value) : `${number(value)} ${unit}`;
}

/** A figure in one of a run's units, such as ns/op. */
export function measure(figure: number, unit: string): string {
	// The runtime allocates a few objects during millions of iterations.
	const value = (unit === "B/op" && figure < 0.05) || (unit === "allocs/op" && figure < 0.0005) ? 0 : figure;
	if (/(^|-)ns\/|_ns$/.test(unit)) return duration(value);
	if (/^B\/|bytes$/.test(unit)) return bytes(value);
	return unit.endsWith("_share") ? share(value, 1) : number(value);
}

export function share(value: number, total: number): string {
	return total === 0 ? "-" : `${fixed((100 * value) / total, 1)}%`;
}

export function change(before: number, after: number): string {
	if (before === after) return "0%";
	if (before === 0) return "new";
	if (after === 0) return "gone";
	const percent = fixed((100 * Math.abs(after - before)) / Math.abs(before), 0);
	return percent === "0" ? "0%" : `${after > before ? "+" : "-"}${percent}%`;
}

/** "12 ms (3.1%)", or with a base "10 ms → 12 ms (+20%)". */
export function amount({ value, base_value: base }: Amount, { unit, total }: Pick<Summary, "unit" | "total">): string {
	if (base === undefined) return `${figure(value, unit)} (${share(value, total)})`;
	return `${figure(base, unit)} → ${figure(value, unit)} (${change(base, value)})`;
}

export function count(n: number, noun: string): string {
	return `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
}

export function when(time: string): string {
	return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export function revision({ commit, dirty }: { commit: string; dirty: boolean }): string {
	return commit.slice(0, 8) + (dirty && commit ? "+" : "");
}

/** A function's name without its type arguments, which can run to kilobytes. */
export function shortName(name: string): string {
	return name.replace(/(?<=\..*)\[.+\]/s, "[...]");
}

/** A message of hone's, as a sentence. */
export function sentence(text: string): string {
	const opening = /^(?!hone\b)[a-z]+[ ,:]/.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text;
	return /[.!?]$/.test(opening) ? opening : `${opening}.`;
}
