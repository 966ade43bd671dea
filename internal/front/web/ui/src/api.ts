// Asks the server, or in a saved file looks the answer up.

import type { Answers } from "./answers";
import { offline } from "./boot";
import { isSaved, savedAnswer } from "./saved";
import { encode } from "./state";

export type Params = Readonly<Record<string, string | readonly string[]>>;

/** The server did not answer at all. */
export class Stopped extends Error {}

/** The saved file does not hold the answer. */
export class NotSaved extends Error {}

/** Fires "down" and "up" as the server stops and starts answering. */
export const connection = new EventTarget();

const mostKept = 80;
const kept = new Map<string, Promise<unknown>>();
// Runs come and go while the page is open.
const changing = new Set<keyof Answers>(["runs", "history", "stamp", "pin"]);

/** Whether there is any point in asking. */
export function available(route: keyof Answers, params: Params): boolean {
	return !offline || isSaved(route, params);
}

function urlOf(route: string, params: Params): string {
	return `api/${route}?${encode(params)}`;
}

function checked(answer: unknown): unknown {
	const { error } = answer as { error?: string };
	if (error !== undefined) throw new Error(error);
	return answer;
}

async function request(url: string, init?: RequestInit): Promise<unknown> {
	let text: string;
	let response: Response;
	try {
		response = await fetch(url, init);
		text = await response.text();
	} catch {
		connection.dispatchEvent(new Event("down"));
		throw new Stopped("hone is not answering");
	}
	connection.dispatchEvent(new Event("up"));
	if (response.headers.get("Content-Type") !== "application/json") throw new Error(text);
	return checked(JSON.parse(text));
}

/** The same question gives the same object, so a view can tell that it has nothing to redraw. */
export async function ask<R extends keyof Answers>(route: R, params: Params): Promise<Answers[R]> {
	if (offline) {
		if (!available(route, params)) throw new NotSaved("this file does not hold that");
		return checked(savedAnswer(route, params)) as Answers[R];
	}
	const url = urlOf(route, params);
	const answer = kept.get(url) ?? request(url);
	kept.delete(url);
	if (!changing.has(route)) kept.set(url, answer);
	for (const old of [...kept.keys()].slice(0, -mostKept)) kept.delete(old);
	try {
		return (await answer) as Answers[R];
	} catch (error) {
		kept.delete(url);
		throw error;
	}
}

/** For an answer that a view can do without. The browser draws first, since the server may take every core. */
export async function askIfAble<R extends keyof Answers>(route: R, params: Params): Promise<Answers[R] | undefined> {
	if (!offline && !kept.has(urlOf(route, params)) && !document.hidden) {
		await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
	}
	return ask(route, params).catch(() => undefined);
}

/** The names of the files that were dropped on this page, by their IDs. */
export const uploads = new Map<string, string>();

/** Adds a file to a drop, or with no ID starts one. Returns the drop's ID. */
export async function upload(file: File, to: string): Promise<string> {
	const sent = await request(urlOf("uploads", { name: file.name, drop: to }), { method: "POST", body: file });
	const { id, drop } = sent as { id: string; drop: string };
	uploads.set(id, file.name);
	return drop;
}
