// Opens profiles that are dropped on the page, or chosen.

import { Stopped, upload } from "../api";
import { offline } from "../boot";
import { button, h } from "../dom";
import { count, sentence } from "../format";
import { notice } from "../notices";
import { current, go, opening } from "../state";
import { showDialog } from "./help";

const mostRefusals = 8;

/** A dropped file, or the files in a folder and those below it, without the hidden ones. */
async function filesIn(entry: FileSystemEntry): Promise<File[]> {
	if (entry.isFile) return [await new Promise<File>((found, failed) => (entry as FileSystemFileEntry).file(found, failed))];
	const reader = (entry as FileSystemDirectoryEntry).createReader();
	const entries: FileSystemEntry[] = [];
	// A reader gives a batch at a time, and then an empty one.
	for (let batch: FileSystemEntry[] | undefined; batch?.length !== 0; entries.push(...batch))
		batch = await new Promise<FileSystemEntry[]>((found, failed) => reader.readEntries(found, failed));
	const shown = entries.filter(({ name }) => !name.startsWith(".")).sort((a, b) => a.name.localeCompare(b.name));
	return (await Promise.all(shown.map(filesIn))).flat();
}

function report(opened: number, refusals: readonly string[]): void {
	const title = opened > 0 ? `${count(opened, "file")} opened, and ${refusals.length} did not` : "That did not open";
	const lines = refusals.length > 0 ? refusals.slice(0, mostRefusals).map(sentence) : ["The folder has no files."];
	if (refusals.length > mostRefusals) lines.push(`And ${refusals.length - mostRefusals} more.`);
	showDialog(
		title,
		lines.map((line) => h("p", {}, line)),
	);
}

/** A file that is no profile, as a folder may well have, does not keep the others shut. */
async function open(finding: Promise<readonly File[]>): Promise<void> {
	if (offline) {
		showDialog("This is a saved report", h("p", {}, "It cannot read other profiles. Run hone web, and drop the file on that page."));
		return;
	}
	document.body.classList.add("reading");
	const refusals: string[] = [];
	let [drop, opened] = ["", 0];
	const files = await finding.catch((error: Error) => {
		refusals.push(error.message);
		return [];
	});
	for (const file of files) {
		try {
			drop = await upload(file, drop);
			opened++;
		} catch (error) {
			refusals.push((error as Error).message);
			if (error instanceof Stopped) break;
		}
	}
	document.body.classList.remove("reading");
	const { view } = current();
	if (opened > 0) go({ ...opening(drop), target: "", metric: "", view: ["runs", "history", "compare"].includes(view) ? "" : view });
	if (opened === 0 || refusals.length > 0) report(opened, refusals);
}

const picker: HTMLInputElement = h("input", {
	type: "file",
	multiple: true,
	hidden: true,
	"aria-label": "Profiles to open",
	onchange: () => {
		if (picker.files?.length) void open(Promise.resolve([...picker.files]));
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
		// The items can be read only during the event. One that comes from no disk has no entry.
		const found = [...event.dataTransfer.items].map((item) => {
			const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
			return entry?.isDirectory ? filesIn(entry) : file ? [file] : [];
		});
		void open(Promise.all(found).then((files) => files.flat()));
	});
}

export function welcome(): HTMLElement {
	const text = ["Drop a profile on this page, or measure something with ", h("code", {}, "hone bench"), " and look under Runs."];
	return notice("Nothing is open yet", text, button("Open a profile…", chooseFiles));
}
