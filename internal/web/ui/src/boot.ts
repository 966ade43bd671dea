// What hone wrote into the page.

interface Boot {
	start: string;
	fixed: string[];
	answers?: Record<string, unknown>;
}

export const boot: Boot = JSON.parse(document.getElementById("boot")?.textContent ?? "");

/** A saved file has all its answers in it, and no server. */
export const offline: boolean = boot.answers !== undefined;
