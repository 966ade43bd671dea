import type { Amount } from "./answers";
import { shortName } from "./format";

/** Takes a full name, and what the page shows for it. */
export type Matcher = (name: string, ...shown: string[]) => boolean;

// Go and JavaScript do not read these alike.
const unportable = /\(\?[^:]|\[:|\\[0-9ACEPQackpuz]/;

/** Plain text or a regular expression, in any case unless it has a capital. pictures.go follows the same rule. */
export function matcher(text: string): Matcher {
	const anyCase = text === text.toLowerCase();
	const has = (name: string): boolean => (anyCase ? name.toLowerCase() : name).includes(text);
	let regex: RegExp | undefined;
	try {
		if (!unportable.test(text)) regex = new RegExp(text, anyCase ? "i" : "");
	} catch {
		// Half-typed, or a pasted name such as (*T).M.
	}
	return (name, ...shown) => [name, shortName(name), ...shown].some((spelling) => has(spelling) || regex?.test(spelling));
}

/** A filter for one function or file, or for the functions of one package. */
export function patternFor(name: string, isPackage: boolean): string {
	// The linker escapes the dots in the last element of a package's path.
	const linked = isPackage ? name.replace(/\.(?=[^/]*$)/g, "%2e") : name;
	return `^${linked.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&")}${isPackage ? "\\." : "$"}`;
}

/** Undoes patternFor, for a label. Any other pattern is left as it was typed. */
export function readable(pattern: string): string {
	const parts = pattern.split(/(?<!\\)\|/);
	const exact = /^([^=^]*=)?\^((?:[^\\.+*?()[\]{}^$]|\\\W|\\x2c)*)(?:\$|\\\.)$/;
	if (!parts.every((part) => exact.test(part))) return pattern;
	return parts.map((part) => shortName(part.replace(exact, "$1$2").replaceAll("\\x2c", ",").replace(/\\(.)/g, "$1"))).join(", ");
}

/** What a file knows of one place that a search matches. */
export interface Matched {
	cum: number;
	base_cum?: number;
}

/**
 * The best total that a file can give once narrow frames were left out of it. Each place's own total is
 * still exact, so the sum is too unless several match, and then it is at least what is seen.
 */
export function bestTotal(seen: Amount, matched: readonly Matched[], write: (total: Amount) => string): string {
	const [first] = matched;
	if (!first) return write(seen);
	if (matched.length === 1) return write({ value: first.cum, base_value: first.base_cum });
	if (seen.base_value !== undefined || matched.some(({ cum }) => cum < 0)) return `about ${write(seen)}`;
	return `at least ${write({ value: matched.reduce((most, { cum }) => Math.max(most, cum), seen.value) })}`;
}
