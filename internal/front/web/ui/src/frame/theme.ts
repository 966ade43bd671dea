// Light or dark: the system's, until the user chooses.

const system = matchMedia("(prefers-color-scheme: dark)");
const listeners: (() => void)[] = [];

function stored(theme?: string): string | null {
	try {
		if (theme) localStorage.setItem("hone-theme", theme);
		return localStorage.getItem("hone-theme");
	} catch {
		// Some browsers give a file no storage.
		return theme ?? null;
	}
}

function apply(theme: string | null): void {
	document.documentElement.dataset.theme = theme ?? (system.matches ? "dark" : "light");
	for (const listener of listeners) listener();
}

export function isDark(): boolean {
	return document.documentElement.dataset.theme === "dark";
}

export function toggleTheme(): void {
	apply(stored(isDark() ? "light" : "dark"));
}

export function onTheme(listener: () => void): void {
	listeners.push(listener);
}

system.addEventListener("change", () => apply(stored()));
apply(stored());
