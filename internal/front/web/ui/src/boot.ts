// What hone wrote into the page.

interface Boot {
	start: string;
	fixed: string[];
	saved?: { answers: Record<string, string>; values: unknown[] };
}

export const boot: Boot = JSON.parse(document.getElementById("boot")?.textContent ?? "");

/** A saved file has all its answers in it, and no server. */
export const offline: boolean = boot.saved !== undefined;
