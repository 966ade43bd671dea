// Opens profiles that are dropped on the page, or chosen.

import { upload } from "../api";
import { offline } from "../boot";
import { button, h } from "../dom";
import { sentence } from "../format";
import { notice } from "../notices";
import { current, go, opening } from "../state";
import { showDialog } from "./help";

async function open(files: readonly File[]): Promise<void> {
	if (files.length === 0) return;
	if (offline) {
		showDialog("This is a saved report", h("p", {}, "It cannot read other profiles. Run hone web, and drop the file on that page."));
		return;
	}
	document.body.classList.add("reading");
	try {
		const ids = await Promise.all(files.map(upload));
		const { view } = current();
		go({ ...opening(ids.join(",")), target: "", metric: "", view: ["runs", "history", "compare"].includes(view) ? "" : view });
	} catch (error) {
		showDialog("That did not open", h("p", {}, sentence((error as Error).message)));
	} finally {
		document.body.classList.remove("reading");
	}
}

const picker: HTMLInputElement = h("input", {
	type: "file",
	multiple: true,
	hidden: true,
	"aria-label": "Profiles to open",
	onchange: () => {
		void open([...(picker.files ?? [])]);
		picker.value = "";
	},
});

export function chooseFiles(): void {
	if (!offline) picker.click();
}

export function acceptDrops(): void {
	const { body } = document;
	body.append(picker);
	addEventListener("dragover", (event) => {
		if (!event.dataTransfer?.types.includes("Files")) return;
		event.preventDefault();
		body.classList.toggle("dropping", !offline);
	});
	addEventListener("dragleave", (event) => event.relatedTarget === null && body.classList.remove("dropping"));
	addEventListener("drop", (event) => {
		if (!event.dataTransfer?.files.length) return;
		event.preventDefault();
		body.classList.remove("dropping");
		void open([...event.dataTransfer.files]);
	});
}

export function welcome(): HTMLElement {
	const text = ["Drop a profile on this page, or measure something with ", h("code", {}, "hone bench"), " and look under Runs."];
	return notice("Nothing is open yet", text, button("Open a profile…", chooseFiles));
}
