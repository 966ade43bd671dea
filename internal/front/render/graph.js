"use strict";
// Pans and zooms a call graph. Without this script the file is a plain picture.
(() => {
  const svg = document.currentScript.closest("svg");
  const graph = svg.querySelector("#graph");
  const [width, height, top] = ["width", "height", "top"].map((key) => Number(graph.dataset[key]));
  const margin = 16;
  let x, y, scale, drag;

  svg.removeAttribute("viewBox");
  svg.setAttribute("width", "100%");
  svg.setAttribute("height", "100%");
  svg.style.cssText = "cursor: grab; touch-action: none; user-select: none";
  const hint = svg.querySelector("#caption .note:nth-last-child(2)");
  hint.textContent += " Drag to pan, scroll to zoom, 0 to see all; click a box for its calls.";

  const apply = () => graph.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);

  // A tall graph opens large enough to read, with the start of the hot path in sight.
  function fit(readable = 0) {
    const room = svg.getBoundingClientRect();
    const [across, down] = [(room.width - 2 * margin) / width, (room.height - top - 2 * margin) / height];
    scale = Math.max(Math.min(across, Math.max(down, readable), 1.25), 0.01);
    x = (room.width - width * scale) / 2;
    const hot = [...graph.querySelectorAll(".hot")].reduce((highest, box) => Math.min(highest, box.getBBox().y), height) * scale;
    const hidden = height * scale + top + 2 * margin - room.height;
    y = top + margin - (hot > room.height / 2 ? Math.max(Math.min(hot, hidden), 0) : 0);
    apply();
  }

  function zoom(factor, aboutX, aboutY) {
    factor = Math.min(Math.max(scale * factor, 0.01), 8) / scale;
    x = aboutX - (aboutX - x) * factor;
    y = aboutY - (aboutY - y) * factor;
    scale *= factor;
    apply();
  }

  function select(node) {
    const near = new Set([node]);
    for (const part of graph.querySelectorAll("[data-from]")) {
      const { from, to } = part.dataset;
      const touches = from === node || to === node;
      if (touches) near.add(from).add(to);
      part.classList.toggle("faded", node !== undefined && !touches);
    }
    for (const box of graph.querySelectorAll(".node")) {
      box.classList.toggle("faded", node !== undefined && !near.has(box.dataset.node));
    }
  }

  svg.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    zoom(Math.exp(-pixels / (event.ctrlKey ? 100 : 400)), event.clientX, event.clientY);
  }, { passive: false });
  svg.addEventListener("pointerdown", (event) => {
    drag = { x: event.clientX, y: event.clientY, distance: 0 };
  });
  svg.addEventListener("pointermove", (event) => {
    if (!drag || !event.buttons) return;
    const [dx, dy] = [event.clientX - drag.x, event.clientY - drag.y];
    drag = { x: event.clientX, y: event.clientY, distance: drag.distance + Math.hypot(dx, dy) };
    x += dx;
    y += dy;
    apply();
  });
  svg.addEventListener("click", (event) => {
    if (!(drag?.distance > 4)) select(event.target.closest(".node")?.dataset.node);
    drag = undefined;
  });
  svg.addEventListener("dblclick", (event) => zoom(2, event.clientX, event.clientY));
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const pan = { ArrowLeft: [80, 0], ArrowRight: [-80, 0], ArrowUp: [0, 80], ArrowDown: [0, -80] }[event.key];
    const factor = { "+": 1.25, "=": 1.25, "-": 0.8 }[event.key];
    if (pan) [x, y] = [x + pan[0], y + pan[1]];
    if (factor) zoom(factor, innerWidth / 2, innerHeight / 2);
    if (event.key === "0") fit();
    if (event.key === "Escape") select(undefined);
    apply();
  });
  addEventListener("resize", () => fit(0.8));
  fit(0.8);
})();
