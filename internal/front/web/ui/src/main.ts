// Puts the page together, and shows each state as it comes.

import { connection, NotSaved, Stopped } from "./api";
import { offline } from "./boot";
import { type Context, settle, type View } from "./context";
import { button, type Child, fill, h, link } from "./dom";
import { sentence } from "./format";
import { Header, type Tab, tabFor } from "./frame/header";
import { listenForKeys } from "./frame/keys";
import { acceptDrops, welcome } from "./frame/open";
import { listenForClicks } from "./frame/pointer";
import { SelectionBar } from "./frame/selection";
import { Toolbar } from "./frame/toolbar";
import { watchRuns } from "./frame/watch";
import { Nothing, notes, notice } from "./notices";
import { current, followsRuns, isFiltered, noFilters, onChange, type State, spellOut } from "./state";
import { CompareView } from "./views/compare";
import { FindingsView } from "./views/findings";
import { FlameView } from "./views/flame";
import { GraphView } from "./views/graph";
import { HistoryView } from "./views/history";
import { showRuns } from "./views/runs";
import { SourceView } from "./views/source";
import { TableView } from "./views/table";

const views: Record<Exclude<Tab, "runs">, View> = {
	findings: new FindingsView(),
	flame: new FlameView(),
	graph: new GraphView(),
	table: new TableView(),
	source: new SourceView(),
	compare: new CompareView(),
	history: new HistoryView(),
};

const header = new Header();
const toolbar = new Toolbar();
const selection = new SelectionBar();
const alerts = h("div", { class: "alerts", role: "alert" });
const main = h("main");
const retry = (): HTMLElement => button("Try again", () => void show());
const restart = (): Child => ["Start it again with ", h("code", {}, `hone web --listen ${location.host}`)];
const banner = h(
	"div",
	{ class: "banner", role: "alert", hidden: true },
	"hone has stopped. What this page has loaded still works. ",
	restart(),
);

function explain(error: unknown, state: State): HTMLElement {
	if (error instanceof Nothing) return error.element;
	if (error instanceof Stopped) return notice("hone has stopped", [restart(), ", and this page will carry on where it was."], retry());
	if (error instanceof NotSaved) return notice("Not in this file", "A saved report holds only the hot functions. hone web shows them all.");
	return notice(
		"This cannot be shown",
		sentence(error instanceof Error ? error.message : String(error)),
		!offline && [
			isFiltered(state) && link(noFilters, { class: "button" }, "Clear the filters"),
			state.base !== "" && link({ base: "" }, { class: "button" }, "Stop comparing"),
			link({ view: "runs" }, { class: "button" }, "Show the runs"),
			retry(),
		],
	);
}

let latest = 0;
let shown: View | undefined;

async function show(): Promise<void> {
	const state = current();
	const turn = ++latest;
	const stale = (): boolean => turn !== latest;
	let tab = tabFor(state);
	const present = (element: HTMLElement, view?: View): void => {
		if (stale()) return;
		shown = view;
		fill(main, element);
		main.dataset.view = tab;
	};
	main.ariaBusy = "true";
	// The last view must not pass for this one while that is on its way.
	if (main.dataset.view !== tab) present(h("div", { class: "notice waiting" }, tab === "findings" ? "Finding causes…" : "Loading…"));
	let context: Context | undefined;
	let details: Promise<unknown> | undefined;
	try {
		let missing: string | undefined;
		try {
			if (state.src !== "") context = await settle(state, stale);
		} catch (error) {
			if (error instanceof Stopped || offline) throw error;
			// The list of runs is the way out from sources that do not open.
			[missing, tab] = [(error as Error).message, "runs"];
		} finally {
			if (!stale()) {
				fill(alerts, notes(missing ? [missing] : tab === "runs" ? [] : (context?.alerts ?? [])));
				header.update(tab, context);
				details = Promise.all([toolbar.update(tab, context), selection.update(tab, context)]);
			}
		}
		const view = tab !== "runs" && views[tab];
		if (!view) present(await showRuns(context));
		else if (!context) present(welcome());
		else if (!stale()) await view.show(context, () => present(view.element, view));
	} catch (error) {
		if (error instanceof Stopped) banner.hidden = true;
		present(explain(error, state));
	}
	if (stale()) return;
	main.ariaBusy = "false";
	await details;
}

connection.addEventListener("down", () => banner.toggleAttribute("hidden", false));
connection.addEventListener("up", () => banner.toggleAttribute("hidden", true));
document.body.append(header.element, toolbar.element, banner, alerts, main, selection.element);
listenForKeys((key) => shown?.key?.(key) === true);
listenForClicks();
acceptDrops();
watchRuns(
	() => ["runs", "history", "compare"].includes(main.dataset.view ?? "") || followsRuns(current()),
	() => void show(),
);
onChange(() => void show());
spellOut();
void show();
