// What a click leads to, beyond the thing that was clicked.

let again: (() => void) | undefined;

/**
 * Says what a second click does, if one follows at once. The first may zoom, pan or bring up the selection's
 * bar, so by then something else can be under the pointer.
 */
export function onSecondClick(action: () => void): void {
	again = action;
}

export function listenForClicks(): void {
	let pointed = false;
	const capture = { capture: true };
	addEventListener("keydown", () => (pointed = false), capture);
	addEventListener(
		"mousedown",
		(event) => {
			pointed = true;
			if (event.detail < 2) again = undefined;
			// It would select a word.
			else if (again) event.preventDefault();
		},
		capture,
	);
	addEventListener(
		"click",
		(event) => {
			if (!again || event.detail < 2) return;
			event.preventDefault();
			event.stopPropagation();
			if (event.detail === 2) again();
		},
		capture,
	);
	// A control that kept the focus would take Enter and PageDown for itself.
	const release = (controls: string) => (): void => {
		const focused = document.activeElement;
		if (pointed && focused instanceof HTMLElement && focused.matches(controls) && !focused.closest("dialog")) focused.blur();
	};
	addEventListener("click", release("a, button, summary"), capture);
	addEventListener("change", release("select"), capture);
}
