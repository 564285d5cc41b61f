// Profiles that several tests open.

import { file, trace } from "./support.js";

export const FRAME = [
  ["frame", 0, 1000],
  ["range", 0, 600, { args: { detail: "beam 3" } }],
  ["fft", 0, 600],
  ["detect", 600, 100],
  ["detect", 700, 200],
  ["log", 100, 250, { tid: 2 }],
];
export const frame = trace("frame.json", FRAME);

/** Writes a file of totals, from `[tag, total, self, calls, ops, bytes, shape]` with times in ms. */
export function totals(name, rows) {
  const line = ([tag, total, self, calls, ops = 0, bytes = 0, shape = "-"]) =>
    [tag, total, calls, 0, 0, ops, bytes, self, "-", "-", 0, shape].join(" : ");
  const header = `# format: sigprof 1
# mode: pm_accum
# nesting: on
# clocks_per_sec: 1000
# tag : total ticks : num calls : op count : mops : total ops : total bytes : self ticks : min ticks : max ticks : open calls : shape`;
  return file(name, [header, ...rows.map(line), "# end\n"].join("\n"));
}

/** Two threads share the transforms, of which the first three stand on one spot of the roofline. */
export const threaded = totals("threaded.txt", [
  ["image", 640, 0, 4],
  ["image:range", 400, 0, 4],
  ["image:range:Fftm", 100, 200, 4, 1e9, 1e9, "row 512"],
  ["image:range:Fftm", 100, 200, 4, 1e9, 1e9, "col 512"],
  ["image:range:vmmul", 150, 0, 4],
  ["image:range:vmmul:vmul", 300, 300, 8, 1e8, 1e9, "C,C 480"],
  ["image:range:copy", 50, 100, 4],
  ["image:azimuth", 240, 140, 4],
  ["image:azimuth:Fftm", 100, 200, 4, 1e9, 1e9, "row 512"],
]);

/** Ten dwells, 10 ms apart. Each takes 6 ms of its 8, but dwell 6 sleeps for 6.5 ms more. */
const RADAR_TOTALS = `# format: sigprof 1
# mode: pm_accum
# nesting: on
# clocks_per_sec: 1000000
# run_ticks: 100000
# tag : total ticks : num calls : op count : mops : total ops : total bytes : self ticks : min ticks : max ticks : open calls : shape : budget ticks : overruns : wait : queued ticks
dwell : 66500 : 10 : 0 : 0 : 0 : 0 : 0 : 6000 : 12500 : 0 : - : 8000 : 1 : - : 10000
# durations: 6000000*9 12500000
# overrun: 60000000 : 12500000 : 8000000 : - : 5000000 0 0 1 0 : number 6
# part: 0 : (queued) : - : 1 : 1000000 : -
# part: 0 : front : - : 1 : 2000000 : 2000000 0 0 0 0
# part: 0 : back : - : 1 : 9500000 : 3000000 0 0 1 0
dwell:front : 20000 : 10 : 0 : 0 : 9000000 : 8000000 : 30000 : 2000 : 2000 : 0 : - : - : - : - : -
# durations: 2000000*10
dwell:back : 36500 : 10 : 0 : 0 : 0 : 0 : 36500 : 3000 : 9500 : 0 : - : - : - : - : -
# durations: 3000000*9 9500000
idle : 80000 : 10 : 0 : 0 : 0 : 0 : 80000 : 8000 : 8000 : 0 : - : - : - : 1 : -
# durations: 8000000*10
# gauge: queue : 10 : 3 : 0 : 3 : 0
# thread_time: front end : 1 : 100000000 : 20000000 : 80000000 : 0
# thread_time: back end : 1 : 36500000 : 36500000 : 0 : 0
# thread_time: pool : 1 : 100000000 : 10000000 : 0 : 1
# end
`;
export const radarTotals = file("radar-totals.txt", RADAR_TOTALS);

/** Another run, whose late dwell took a little longer and came earlier. It has no single calls. */
export const otherRadarTotals = file(
  "other-totals.txt",
  RADAR_TOTALS.replace("60000000 : 12500000", "30000000 : 12600000")
    .replace("6000 : 12500", "6000 : 12600")
    .replace("number 6", "number 3"),
);

/** The totals again, with the calls from one budget before the late dwell. */
export const radarStretch = file(
  "radar-stretch.txt",
  RADAR_TOTALS.replace(
    "# end",
    `# stretch_thread: back end
# stretch_row: - : dwell : -
# stretch_row: 0 : back : -
# stretch: 0 : 0 : 53000000 : 56000000 : stage 6 : - : - : -
# stretch: 0 : 1 : 53000000 : 56000000 : - : - : - : -
# stretch: 0 : 0 : 63000000 : 72500000 : stage 7 : - : - : -
# stretch: 0 : 1 : 63000000 : 72500000 : - : - : - : -
# stretch: 0 : 0 : 50000000 : 56000000 : flow 6 : - : - : -
# stretch: 0 : 0 : 60000000 : 72500000 : flow 7 : - : 8000000 : number 6
# stretch: 0 : 0 : 63500000 : 72500000 : flow 8 : open : - : -
# end`,
  ),
);

function radarTrace() {
  const lines = [
    ...RADAR_TOTALS.replace("pm_accum", "pm_trace").split("\n").slice(0, 4),
    "# index : tag : ticks : open id : op count : thread : parent : row : detail",
    ...["1 : front end", "2 : back end", "3 : pool"].map((thread) => `# thread: ${thread}`),
    ...["1 : 0 : dwell", "2 : 1 : front", "3 : 1 : back", "4 : 0 : idle"].map(
      (it) => `# row: ${it} : -`,
    ),
    "# wait: 4",
  ];
  let index = 0;
  const call = (tag, thread, row, start, end) => {
    lines.push(`${++index} : ${tag} : ${start} : 0 : 0 : ${thread} : 0 : ${row} : -`);
    lines.push(`${++index} : ${tag} : ${end} : ${index - 1} : 0 : ${thread} : 0 : ${row} : -`);
  };
  for (let dwell = 0; dwell < 10; dwell++) {
    const [at, flow] = [10_000 * dwell, dwell + 1];
    const end = at + (dwell === 6 ? 12_500 : 6000);
    call("dwell:front", 1, 2, at, at + 2000);
    call("idle", 1, 4, at + 2000, at + 10_000);
    call("dwell:back", 2, 3, at + 3000, end);
    lines.push(
      `# visit: 1 : 1 : ${at} : ${at + 2000} : ${flow}`,
      `# visit: 3 : 2 : ${at + 500} : ${at + 1500} : -`,
      `# visit: 2 : 1 : ${at + 3000} : ${end} : ${flow}`,
      `# flow: ${flow} : 1 : ${at} : ${end} : number ${dwell}`,
      `# gauge: 2 : ${at + 3000} : ${dwell === 7 ? 3 : 0} : queue`,
    );
  }
  return `${lines.join("\n")}\n${RADAR_TOTALS.replace(/^(?=.)/gm, "#| ")}# end\n`;
}
export const radar = file("radar.txt", radarTrace());
