// Redraws a flame graph at the window's width, with zoom and search. It runs with data and
// packed in scope, as flame.go writes them. Names only ever become text nodes.
const svg = document.currentScript.closest("svg");
const [layer, caption, status] = ["#frames", "#caption", "#status"].map((id) => svg.querySelector(id));
const [margin, row, letter] = [10, 17, 11 * 0.61];
const stride = data.compared ? 5 : 3;
const frames = [];
for (let at = 0; at < packed.length;) {
  const frame = packed[at] < 0 ? frames.slice(-stride) : packed.slice(at, at + stride);
  if (packed[at] < 0) [frame[0], frame[1]] = [-packed[at], frame[1] + 1];
  at += packed[at] < 0 ? 1 : stride;
  frames.push(...frame);
}
const count = frames.length / stride;
const [placeOf, depthOf, widthOf, afterOf, baseOf] = [0, 1, 2, 3, 4].map((field) => (i) => frames[i * stride + field]);

// Frames are in preorder, so frame i's subtree is the range from i to ends[i].
const parents = new Int32Array(count).fill(-1);
const ends = new Int32Array(count).fill(count);
const lefts = new Float64Array(count);
for (let i = 0, open = [], next = [0]; i < count; i++) {
  const depth = depthOf(i);
  while (open.length > depth) ends[open.pop()] = i;
  if (depth > 0) parents[i] = open[depth - 1];
  open.push(i);
  lefts[i] = next[depth + 1] = next[depth];
  next[depth] += widthOf(i);
}

let zoomed = 0;
let matched = null;
let summary = status.textContent;

function make(parent, name, attributes, text) {
  const element = document.createElementNS(["div", "input", "button"].includes(name) ? "http://www.w3.org/1999/xhtml" : svg.namespaceURI, name);
  for (const key in attributes) element.setAttribute(key, attributes[key]);
  if (text) element.textContent = text;
  return parent.appendChild(element);
}

function figure(value) {
  const nanoseconds = { nanoseconds: 1, microseconds: 1e3, milliseconds: 1e6, seconds: 1e9 }[data.unit];
  let [step, names] = [Infinity, [data.unit === "count" ? "" : data.unit]];
  if (nanoseconds) [value, step, names] = [value * nanoseconds, 1000, ["ns", "µs", "ms", "s"]];
  if (data.unit === "bytes") [step, names] = [1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]];
  for (; Math.abs(value) >= step && names.length > 1; names.shift()) value /= step;
  const digits = Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 };
  return `${value.toLocaleString("en-US", digits)} ${names[0]}`.trim();
}

const share = (part, whole) => `${(100 * part / whole).toFixed(1)}%`;

function cost(width, after, base) {
  if (!data.compared) return `${figure(width)} (${share(width, data.total)})`;
  if (data.signed) return `${figure(after - base)} (${share(after - base, data.total)})`;
  const percent = `${after > base ? "+" : ""}${(100 * (after - base) / base).toFixed(0)}%`;
  return `${figure(base)} → ${figure(after)} (${after === base ? "0%" : !base ? "new" : !after ? "gone" : percent})`;
}

function fill(i) {
  if (matched?.[placeOf(i)]) return "#e66ee6";
  if (!data.compared) return data.fills[placeOf(i)];
  const change = afterOf(i) - baseOf(i);
  const strength = change && 0.7 * Math.sqrt(Math.abs(change) / Math.sqrt(widthOf(i) * data.mostChange));
  const target = change < 0 ? [44, 104, 204] : [214, 48, 39];
  return `rgb(${[244, 244, 242].map((paper, c) => Math.round(paper + (target[c] - paper) * strength))})`;
}

const columns = (text) => text.length + (text.match(/[\u2e80-\ud7ff\uf900-\uff60]/g)?.length ?? 0);

function shorten(label, letters) {
  if (columns(label) > letters && !label.includes(" ")) label = label.replace(/^[^.]*\.(?=.)/, "");
  if (columns(label) > letters) label = label.replace(/^\(.*?\)\./, "");
  if (columns(label) <= letters) return label;
  const kept = [...label].slice(0, letters - 1);
  while (columns(kept.join("")) >= letters) kept.pop();
  return kept.join("") + "…";
}

function draw() {
  const room = svg.getBoundingClientRect().width - 2 * margin;
  const scale = room / widthOf(zoomed);
  const boxes = [];
  for (let i = parents[zoomed]; i >= 0; i = parents[i]) boxes.push([i, margin, room]);
  for (let i = zoomed; i < ends[zoomed];) {
    const width = widthOf(i) * scale;
    if (width >= 1) boxes.push([i, margin + (lefts[i] - lefts[zoomed]) * scale, width]);
    i = width >= 1 ? i + 1 : ends[i];
  }
  const rows = 1 + boxes.reduce((deepest, [i]) => Math.max(deepest, depthOf(i)), 0);
  const height = data.top + rows * row + margin;
  const topOf = (i) => data.top + row * (data.inverted ? depthOf(i) : rows - 1 - depthOf(i));
  svg.setAttribute("height", height);
  layer.replaceChildren();
  for (const [i, x, width] of boxes) {
    const box = make(layer, "g", { "data-frame": i, opacity: depthOf(i) < depthOf(zoomed) ? 0.5 : 1 });
    make(box, "rect", { x, y: topOf(i), width: Math.max(width - 0.5, 0.7), height: row - 1, fill: fill(i) });
    const letters = Math.floor((width - 6) / letter);
    if (letters >= 3) make(box, "text", { x: x + 3, y: topOf(i) + 12 }, shorten(data.labels[placeOf(i)], letters));
  }
  const across = Math.min(Math.max(room - legendEnd, 200), 400);
  controls.setAttribute("x", Math.max(room + margin - across, 0));
  controls.setAttribute("width", across);
  status.textContent = summary;
  return topOf(zoomed);
}

function zoom(i) {
  zoomed = i;
  total();
  const top = draw();
  scrollTo(0, data.inverted ? top - data.top - 3 * row : top + 4 * row - innerHeight);
}

// Only the outermost match of a path counts, so that recursion is not counted twice.
function total() {
  if (!matched) return;
  const add = (root) => {
    const sums = [0, 0, 0];
    for (let i = root; i < ends[root];) {
      const hit = matched[placeOf(i)];
      if (hit) [widthOf, afterOf, baseOf].forEach((of, field) => { sums[field] += of(i); });
      i = hit ? ends[i] : i + 1;
    }
    return sums;
  };
  const [width, after, base] = add(0);
  // Narrow frames may have been left out of the tree, but each name's own total is exact.
  const cums = data.cums.filter((_, place) => matched[place]);
  const exact = !data.pruned || (cums.length <= 1 && !data.compared);
  summary = `Matched: ${exact ? "" : "at least "}${cost(cums.reduce((a, b) => Math.max(a, b), width), after, base)}`;
  if (zoomed) summary += `; ${share(add(zoomed)[0], widthOf(zoomed))} of this frame`;
}

function search() {
  const text = input.value;
  let pattern = null;
  try {
    pattern = new RegExp(text, text === text.toLowerCase() ? "i" : "");
  } catch {
    // A name such as (*T).M is then matched as plain text.
  }
  matched = text ? data.names.map((name, i) => i > 0 && (name.includes(text) || data.labels[i].includes(text) || !!pattern?.test(name))) : null;
  summary = "";
  total();
  draw();
}

function reset() {
  input.value = "";
  search();
  zoom(0);
}

const legendEnd = ((box) => box.x + box.width)(status.previousElementSibling.getBBox());
const controls = make(caption, "foreignObject", { y: data.top - 42, height: 24 });
const bar = make(controls, "div", { style: "display: flex; gap: 6px; padding: 1px; font: 12px sans-serif" });
const input = make(bar, "input", { type: "search", placeholder: "Search (/)", "aria-label": "Search", style: "flex: 1; min-width: 0" });
make(bar, "button", { id: "flip" }, "Flip").addEventListener("click", () => {
  data.inverted = !data.inverted;
  zoom(zoomed);
});
make(bar, "button", { id: "reset" }, "Reset").addEventListener("click", reset);
input.addEventListener("input", search);

const frameOf = (event) => Number(event.target.closest("[data-frame]").dataset.frame);
layer.style.cursor = "pointer";
layer.addEventListener("click", (event) => zoom(frameOf(event)));
layer.addEventListener("mouseover", (event) => {
  const i = frameOf(event);
  status.textContent = `${cost(widthOf(i), afterOf(i), baseOf(i))}  ${data.names[placeOf(i)]}`;
  const box = event.target.parentNode;
  if (!box.querySelector("title")) make(box, "title", {}, status.textContent);
});
layer.addEventListener("mouseout", () => { status.textContent = summary; });
addEventListener("keydown", (event) => {
  if (event.key === "Escape") reset();
  if (event.target !== input && (event.key === "/" || (event.key === "f" && (event.ctrlKey || event.metaKey)))) {
    event.preventDefault();
    input.focus({ preventScroll: true });
  }
});
addEventListener("scroll", () => caption.setAttribute("transform", `translate(0 ${Math.max(-svg.getBoundingClientRect().top, 0)})`));
addEventListener("resize", draw);
addEventListener("load", () => zoom(zoomed));
svg.setAttribute("width", "100%");
draw();
