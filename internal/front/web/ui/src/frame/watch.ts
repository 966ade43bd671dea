// Notices the runs that are stored while the page is open.

import { ask, connection } from "../api";
import { offline } from "../boot";

const every = 1500;

/** Calls back when the store has changed, as long as the page is in sight and what it shows depends on that. */
export function watchRuns(matters: () => boolean, changed: () => void): void {
	if (offline) return;
	let known: number | undefined;
	let answering = true;
	connection.addEventListener("down", () => (answering = false));
	connection.addEventListener("up", () => (answering = true));
	const look = async (): Promise<void> => {
		if (answering && !document.hidden && matters()) {
			const { stamp } = await ask("stamp", {}).catch(() => ({ stamp: known }));
			// The first answer may already be newer than the view, which costs little to show again.
			if (stamp !== known) changed();
			known = stamp;
		}
		setTimeout(look, every);
	};
	setTimeout(look, every);
}
