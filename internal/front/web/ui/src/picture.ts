// What the script of a flame graph's SVG shares with the page. It is bundled into render/shared.js.

export { amount, share } from "./format";
export { bestTotal, matcher } from "./search";
