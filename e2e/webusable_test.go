package e2e

// faults lists controls with no name, text with too little contrast, figures with no room or out of sight, and a page wider than its window.
const faults = `{ const faults = [], visible = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility());
	for (const e of visible("a, button, input, select, [tabindex]")) {
		if (!(e.ariaLabel || e.labels?.length || e.matches("a, button") && /\w/.test(e.textContent))) faults.push("no name: " + e.outerHTML.slice(0, 80));
	}
	const pen = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true}), known = new Map();
	const light = (colours) => {
		if (!known.has(String(colours))) {
			for (pen.fillStyle of colours) pen.fillRect(0, 0, 1, 1);
			const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((c) => c < 11 ? c / 3294 : ((c / 255 + 0.055) / 1.055) ** 2.4);
			known.set(String(colours), 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05);
		}
		return known.get(String(colours));
	};
	const behind = (e) => e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : [];
	for (const e of visible("body *:not(svg *)").filter((e) => [...e.childNodes].some((n) => n.nodeType == 3 && n.data.trim()))) {
		const ratio = light([getComputedStyle(e).color]) / light(behind(e));
		if (Math.max(ratio, 1 / ratio) < 4.5) faults.push("faint: " + e.outerHTML.slice(0, 80));
	}
	for (const e of visible("td.figure")) if (e.scrollWidth > e.clientWidth + 1) faults.push("cramped: " + e.outerHTML);
	for (const e of visible(".code .number, .verdicts td.figure")) if (e.getBoundingClientRect().right > innerWidth) faults.push("out of sight: " + e.outerHTML);
	for (const e of visible("html, .page")) if (e.scrollWidth > e.clientWidth) faults.push("too wide: " + e.nodeName);
	faults.slice(0, 5).join("\n") }`

// isUsable checks what is on show in both themes, and in a narrow window.
func (p *webPage) isUsable() *webPage {
	p.Helper()
	for _, width := range []int{380, 1300} {
		p.press("t").must(p.browser.resize(width, 800))
		evaluate[float64](p, `new Promise(requestAnimationFrame)`)
		if found := evaluate[string](p, faults); found != "" {
			p.Errorf("at width %d of %s:\n%s", width, p.url(), found)
		}
	}
	return p
}
