import { shortName } from "./format";

export type Matcher = (name: string) => boolean;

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
	return (name) => has(name) || has(shortName(name)) || regex?.test(name) === true;
}

/** A filter for one function or file, or for the functions of one package. */
export function patternFor(name: string, isPackage: boolean): string {
	return `^${name.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&")}${isPackage ? "\\." : "$"}`;
}

/** Undoes patternFor, for a label. Any other pattern is left as it was typed. */
export function readable(pattern: string): string {
	const parts = pattern.split(/(?<!\\)\|/);
	const exact = /^([^=^]*=)?\^((?:[^\\.+*?()[\]{}^$]|\\\W|\\x2c)*)\$$/;
	if (!parts.every((part) => exact.test(part))) return pattern;
	return parts.map((part) => shortName(part.replace(exact, "$1$2").replaceAll("\\x2c", ",").replace(/\\(.)/g, "$1"))).join(", ");
}
