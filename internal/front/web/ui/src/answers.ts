// What the server answers. Each type mirrors one in the Go package above.

export interface Choice {
	id: string;
	label: string;
}

export interface Target extends Choice {
	package: string;
	metrics: Choice[];
}

export interface Outline {
	title: string;
	run?: string;
	variants: Choice[];
	targets: Target[];
	usual: string;
}

export interface Summary {
	unit: string;
	per: string;
	total: number;
	base_total?: number;
	filtered_total?: number;
	cut_share: number;
	warnings: string[];
}

export interface Cost {
	flat: number;
	cum: number;
	base_flat?: number;
	base_cum?: number;
}

export interface Amount {
	value: number;
	base_value?: number;
}

export interface Place {
	name: string;
	file?: string;
	line?: number;
}

export type Owner = "user" | "library" | "standard" | "runtime" | "";

/** A place with its cost, and the name that is shown for it. */
export interface Labelled extends Place, Cost {
	label: string;
}

export interface FlamePlace extends Labelled {
	id: string;
	owner: Owner;
}

export interface Flame extends Summary {
	compared: boolean;
	signed: boolean;
	pruned: boolean;
	places: FlamePlace[];
	width: number;
	frames: number[];
}

export interface Box {
	x: number;
	y: number;
	width: number;
	height: number;
	lines: { text: string; y: number; size: number; bold: boolean }[];
	tooltip: string;
	heat: number;
	hot: boolean;
}

export interface Arrow {
	from: number;
	to: number;
	path: string;
	head: string;
	dashes: string;
	thickness: number;
	heat: number;
	tooltip: string;
	label: string;
	label_x: number;
	label_y: number;
}

export interface Graph extends Summary {
	width: number;
	height: number;
	note: string;
	boxes: Box[];
	arrows: Arrow[];
	places: Labelled[];
}

export interface Row extends Labelled {
	at?: string;
}

export interface Table extends Summary {
	rows: Row[];
	omitted: number;
}

export interface Line {
	line: number;
	text: string;
	cost?: Cost;
	removed?: boolean;
	counts?: string;
	spans?: (number | string)[];
}

export interface Source extends Summary {
	file: string;
	found: boolean;
	label?: string;
	cost?: Cost;
	lines: Line[];
}

export interface Block {
	inlined?: string;
	holder?: string;
	source?: string;
	instructions: { address: string; text: string; note?: string; cost?: Cost }[];
}

export interface Assembly {
	missing?: string;
	warnings?: string[];
	lines: Record<number, Block[]>;
}

export interface Step {
	file: string;
	line: number;
	text: string;
	function?: string;
	source?: string;
	bears?: boolean;
}

export interface Card {
	id: string;
	kind: string;
	cost: string;
	share: number | null;
	function: string;
	cause: string;
	advice: string;
	gain: string;
	steps: Step[];
}

export interface CardList {
	title: string;
	cards: Card[];
	folded: boolean;
}

/** With no start, a bucket is one doubling. */
export interface Bucket {
	from_ns?: number;
	up_to_ns: number;
	count: number;
}

export interface Bar {
	kind: string;
	label: string;
	card?: string;
	latency_share: number;
	slow_share: number | null;
}

export interface Span {
	lane: number;
	start_ns: number;
	end_ns: number;
	state: string;
	critical: boolean;
	step: number;
}

export interface Timeline extends Card {
	elapsed_ns: number;
	lanes: string[];
	spans: Span[];
}

export interface Elapsed extends Record<"slow_ns" | "p50_ns" | "p99_ns" | "outside_ns", number | null> {
	unit: string;
	count: number;
	mean_ns: number;
	histogram?: Bucket[];
	bars: Bar[];
	timelines: Timeline[];
}

export interface Load {
	requests: number;
	connections: number;
	latency_ns: Record<"mean" | "p50" | "p90" | "p99" | "p999" | "max", number | null>;
	histogram: Bucket[] | null;
	status: Record<string, number> | null;
	errors: Record<string, number> | null;
}

export interface Findings {
	unexplained?: string;
	name: string;
	package: string;
	status: string;
	output?: string;
	figures: string[];
	leads: string[];
	load?: Load;
	elapsed?: Elapsed;
	lists: CardList[];
	notes: string[];
}

export interface Labels extends Summary {
	labels: { key: string; text?: string; number?: number; unit?: string; filter: string; value: number }[];
}

export interface Run {
	run: string;
	names: string[];
	kind: string;
	created: string;
	go_version: string;
	commit: string;
	dirty: boolean;
	targets: string[];
	variants: string[];
	bytes: number;
	incomplete: boolean;
	imported: boolean;
	error?: string;
}

export interface Point {
	id: string;
	run: string;
	created: string;
	commit: string;
	dirty: boolean;
	measured: Record<string, number>;
	samples: Record<string, number[]>;
}

export interface OtherSetting extends Point {
	count: number;
	differences: string[];
}

export interface Verdict {
	verdict: string;
	name: string;
	base: string;
	value: string;
	change: string;
	interval: string;
	evidence: string;
	note: string;
	gain: number | null;
	gain_from: number | null;
	gain_to: number | null;
}

export interface Verdicts {
	unjudged?: undefined;
	headlines: string[];
	base: string;
	reach: number;
	threshold: number;
	sections: { title: string; unit: string; label: string; rows: Verdict[] }[];
	explanations: { title: string; reasons: string[] }[];
	warnings: string[];
}

export interface Answers {
	outline: Outline;
	labels: Labels;
	findings: Findings;
	lesson: { text: string; before: string; after: string };
	flame: Flame;
	search: Amount;
	graph: Graph;
	table: Table;
	source: Source;
	excerpt: Source;
	assembly: Assembly;
	runs: { runs: Run[]; bytes: number };
	history: { units: Choice[]; points: Point[]; others: OtherSetting[] };
	stamp: { stamp: number };
	pin: { src: string; base: string };
	filters: { warnings: string[] };
	comparison: Verdicts | { unjudged: string };
	changes: { unexplained?: string; came: Card[]; went: Card[] };
}
