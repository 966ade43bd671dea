// Redraws a flame graph at the window's width, with zoom and search. It runs with data, packed and
// shared in scope, as flame.go writes them. Names only ever become text nodes.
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

const write = (amount) => shared.amount(amount, data);

function amountOf(width, after, base) {
  if (!data.compared) return { value: width };
  return data.signed ? { value: after - base } : { value: after, base_value: base };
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
  const room = Math.max(svg.getBoundingClientRect().width - 2 * margin, 1);
  const scale = widthOf(zoomed) && room / widthOf(zoomed);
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
  // In a narrow window the controls take the place of the legend.
  const across = room - legendEnd < 200 ? room : Math.min(room - legendEnd, 400);
  for (const part of legend) part.style.visibility = across === room ? "hidden" : "";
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
  const seen = amountOf(...add(0));
  summary = `Matched: ${data.pruned ? shared.bestTotal(seen, data.totals.filter((_, place) => matched[place]), write) : write(seen)}`;
  if (zoomed) summary += `; ${shared.share(add(zoomed)[0], widthOf(zoomed))} of this frame`;
}

function search() {
  const matches = shared.matcher(input.value);
  matched = input.value ? data.names.map((name, i) => i > 0 && matches(name, data.labels[i])) : null;
  summary = "";
  total();
  draw();
}

function reset() {
  input.value = "";
  input.blur();
  search();
  zoom(0);
}

const legend = caption.querySelectorAll("rect[rx], rect[rx] + text");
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

// A press on one frame that is let go on another is a click on neither.
const onFrame = (act) => (event) => {
  const box = event.target.closest("[data-frame]");
  if (box) act(Number(box.dataset.frame), box, event);
};
layer.style.cssText = "cursor: pointer; user-select: none";
// By the second click of a pair, another frame is under the pointer.
layer.addEventListener("click", onFrame((i, _, event) => event.detail < 2 && zoom(i)));
layer.addEventListener("mouseover", onFrame((i, box) => {
  status.textContent = `${write(amountOf(widthOf(i), afterOf(i), baseOf(i)))}  ${data.names[placeOf(i)]}`;
  if (!box.querySelector("title")) make(box, "title", {}, status.textContent);
}));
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
