// The data that the Rust files one folder up embed in the page. Times are in seconds, except on
// the timeline.

export interface Report {
  title: string;
  facts: [string, string][];
  tree: Table;
  flame: Flame;
  comparison: Table | null;
  timeline: Timeline | null;
  roofline: Roofline | null;
}

export interface Table {
  columns: { heading: string; unit: Unit }[];
  /** Depth first. */
  rows: Row[];
  notes: string[];
}

export type Unit = "text" | "count" | "seconds" | "difference" | "share" | "change" | "rate";
export type Cell = string | number | null;

export interface Row {
  depth: number;
  name: string;
  remark: string;
  /** Class names. */
  tone: string;
  cells: Cell[];
}

export interface Flame {
  seconds: number;
  /** One for each row of the tree. */
  frames: { start: number; width: number; hue: number }[];
}

export interface Timeline {
  labels: { text: string; hue: number }[];
  details: string[];
  threads: { name: string; lanes: Lane[] }[];
  notes: string[];
}

/** The calls at one depth of one thread, in order. Times are in nanoseconds. */
export interface Lane {
  /** From the start of the call before. */
  steps: number[];
  durations: number[];
  labels: number[];
  details: number[];
  /** The positions of calls that never ended. */
  open: number[];
}

export interface Roofline {
  /** In operations a second. */
  peaks: [string, number][];
  /** In bytes a second. */
  bandwidths: [string, number][];
  /** Longest first. */
  points: Point[];
}

export interface Point {
  name: string;
  shape: string;
  hue: number;
  seconds: number;
  intensity: number;
  flops: number;
  bound: string;
  shareOfBound: number;
}
