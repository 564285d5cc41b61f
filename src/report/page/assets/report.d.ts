// The data that the Rust files one folder up embed in the page. Times are in seconds, except on
// the timeline. A `row` is a position among the rows of the tree.

export interface Report {
  title: string;
  facts: [string, string][];
  warnings: string[];
  tree: Table;
  flame: Flame;
  spreads: Spread[];
  comparison: Table | null;
  overruns: Table | null;
  /** One for each row of the overruns. */
  incidents: Incident[];
  causes: Table | null;
  functions: Table | null;
  threads: Table | null;
  gauges: Table | null;
  timeline: Timeline | null;
  /** Whether the totals by detail start open. */
  byDetail: boolean;
  roofline: Roofline | null;
}

/** The first call of a run of late ones. Times are in nanoseconds. */
export interface Incident {
  row: number | null;
  start: number;
  duration: number;
  budget: number;
}

export interface Table {
  title: string | null;
  nameHeading: string;
  columns: { heading: string; isText: boolean }[];
  /** Depth first. */
  rows: Row[];
  ifEmpty: string;
  notes: string[];
}

export interface Row {
  depth: number;
  name: string;
  remark: string;
  /** Class names. */
  tone: string;
  /** As the terminal writes them. */
  cells: string[];
  /** The numbers behind the cells. */
  values: (number | null)[];
}

export interface Flame {
  seconds: number;
  /** Whether threads or waits make busy time differ from the calls' time. */
  isBusyTime: boolean;
  /** One for each row of the tree. */
  frames: { seconds: number; hue: number }[];
  notes: string[];
}

/** How the calls of one row vary. */
export interface Spread {
  row: number;
  histogram: Histogram | null;
  budget: number | null;
  /** The first calls of its incidents, in the order that they began. */
  late: { start: number; seconds: number }[];
}

export interface Histogram {
  /** Those of the terminal's histogram that have calls. */
  bins: [from: number, to: number, calls: number, isLate: boolean][];
  median: number;
  p99: number;
}

/** Times are in nanoseconds. */
export interface Timeline {
  labels: Label[];
  details: string[];
  threads: { name: string; lanes: Lane[] }[];
  gauges: { name: string; steps: number[]; values: number[] }[];
  /** The stretch of time that was asked for, if only some calls are kept. */
  excerpt: { from: number | null; to: number | null } | null;
  /** Whether it is of one run whose calls are known only around its incidents. */
  isOfIncidents: boolean;
  notes: string[];
}

export interface Label {
  name: string;
  text: string;
  hue: number;
  isWait: boolean;
  /** A visit is time that a thread spent for a call on another, or as a stage of a flow. */
  isVisit: boolean;
  /** Such as `[open]`, for calls that did not end as usual. */
  mark: string;
  row: number | null;
  budget: number | null;
}

/** The calls at one depth of one thread, in order. */
export interface Lane {
  /** From the start of the call before. */
  steps: number[];
  durations: number[];
  labels: number[];
  details: number[];
  /** The flow that each belongs to, or 0. It is empty if none does. */
  flows: number[];
}

export interface Roofline {
  /** In operations a second. */
  peaks: [string, number][];
  /** In bytes a second. */
  bandwidths: [string, number][];
  /** Longest first. */
  points: Point[];
  notes: string[];
}

export interface Point {
  text: string;
  /** The names around it, each followed by a colon. */
  above: string;
  hue: number;
  seconds: number;
  /** One of these is zero if the row does not count it. */
  flops: number;
  bytesPerSecond: number;
  bound: string;
  shareOfBound: number;
}
