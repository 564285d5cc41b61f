// The timeline's controls: zooming, panning and picking a call.

/** @import { PlacedIncident } from "./links.js" */
/** @import { Report, Timeline } from "./report.js" */
/** @import { Extent, Spot } from "./tracks.js" */
import { recallNumbers, remember } from "./address.js";
import { actionButton, html, onKeys, paragraphs, statusLine } from "./dom.js";
import { onGestures } from "./gestures.js";
import { placeIncidents } from "./links.js";
import { describeBar } from "./naming.js";
import { neighbourAcross, neighbourAlong } from "./neighbours.js";
import { Painter, TRACK_HEIGHT } from "./paint.js";
import { Scene } from "./scene.js";

/** How many pixels the pointer may miss a call by. */
const REACH = 3;

export class TimelineView {
  #canvas = html("canvas");
  #box = html("div", { class: "box", tabindex: 0, role: "application", "aria-label": "Timeline" });
  #status = statusLine();
  #verdict = html("p", { class: "verdict" });
  #frameRequest = 0;

  /**
   * @param {HTMLElement} section
   * @param {Timeline} timeline
   * @param {Report} report
   */
  constructor(section, timeline, report) {
    this.scene = new Scene(timeline);
    /** @type {(PlacedIncident | undefined)[]} */
    this.incidents = placeIncidents(this.scene, report);
    const notes = [...timeline.notes];
    if (timeline.isOfIncidents) {
      const stretches = this.incidents.flatMap((it) => (it ? [it.stretch] : []));
      this.scene.known = stretches.sort(([a], [b]) => a - b);
      notes.push("Hatched time is away from the incidents, so its calls are not known.");
    }
    // The canvas is only as tall as the box, and stays in view as the box scrolls.
    const height = `${(this.scene.tracks.length + 1) * TRACK_HEIGHT}px`;
    this.#canvas.style.height = `min(${height}, 70vh - 2px)`;
    this.#box.append(html("div", { style: `height: ${height}` }, this.#canvas));
    const buttons = [
      actionButton("Zoom in", () => this.#zoom(0.5)),
      actionButton("Zoom out", () => this.#zoom(2)),
      actionButton("Show all", () => this.zoomOut()),
    ];
    section.append(
      this.#box,
      html("div", { class: "bar" }, this.#status, html("span", {}, ...buttons)),
    );
    section.append(this.#verdict, ...paragraphs(notes));
    this.#listenToKeys();
    this.#listenToPointer();
    this.#box.addEventListener("scroll", () => this.repaint());
    new ResizeObserver(() => this.repaint()).observe(this.#canvas);
  }

  restore() {
    const { scene } = this;
    const [track, call] = recallNumbers("call");
    const [start = 0, span = scene.whole] = recallNumbers("time");
    scene.pick(scene.tracks[track]?.starts[call] >= 0 ? { track, call } : undefined);
    scene.show(start, span);
    this.#scrollToPicked();
    this.#describe(scene.picked);
    this.repaint();
  }

  repaint() {
    cancelAnimationFrame(this.#frameRequest);
    this.#frameRequest = requestAnimationFrame(() => {
      const pen = this.#canvas.getContext("2d");
      if (pen) new Painter(pen, this.scene, this.#box.scrollTop).paint();
    });
  }

  zoomOut() {
    this.scene.show(0, this.scene.whole);
    this.#update(true);
  }

  /**
   * Picks a call, zooms to it and scrolls the page there.
   * @param {Spot | undefined} spot
   * @param {object} how
   * @param {boolean} [how.isJump] Whether it takes the keyboard too, and Back should undo it.
   * @param {Extent} [how.stretch] The time to show, if that is more than the call.
   */
  visit(spot, { isJump = true, stretch } = {}) {
    if (!spot) return;
    const [from, to] = stretch ?? this.scene.extentOf(spot);
    this.scene.show(from - (to - from) / 10, (to - from) * 1.2);
    this.#update(isJump);
    this.#pick(spot);
    this.scrollIntoView();
    if (isJump) this.#box.focus({ preventScroll: true });
  }

  /** Scrolls the page to the timeline, and to the words under it. */
  scrollIntoView() {
    for (const part of [this.#verdict, this.#box]) part.scrollIntoView({ block: "nearest" });
  }

  #listenToKeys() {
    const { scene } = this;
    onKeys(this.#box, {
      ArrowLeft: () => this.#pick(neighbourAlong(scene, -1)),
      ArrowRight: () => this.#pick(neighbourAlong(scene, 1)),
      ArrowUp: () => this.#pick(neighbourAcross(scene, -1), scene.anchor),
      ArrowDown: () => this.#pick(neighbourAcross(scene, 1), scene.anchor),
      Enter: () => this.visit(scene.picked),
      Escape: () => this.zoomOut(),
      "+": () => this.#zoom(0.5),
      "=": () => this.#zoom(0.5),
      "-": () => this.#zoom(2),
    });
  }

  #listenToPointer() {
    const { scene } = this;
    /** @type {(pixels: number) => number} */
    const timeOf = (pixels) => (pixels / this.#canvas.clientWidth) * scene.span;
    /** @type {(x: number, y: number) => Spot | undefined} */
    const spotAt = (x, y) => {
      const track = Math.floor((y + this.#box.scrollTop) / TRACK_HEIGHT) - 1;
      return scene.spotAt(y < TRACK_HEIGHT ? -1 : track, scene.start + timeOf(x), timeOf(REACH));
    };
    onGestures(this.#canvas, {
      point: (x, y) => this.#describe(spotAt(x, y) ?? scene.picked),
      leave: () => this.#describe(scene.picked),
      click: (x, y) => this.#pick(spotAt(x, y)),
      doubleClick: (x, y) => this.visit(spotAt(x, y)),
      zoom: (factor, x) => this.#zoom(factor, scene.start + timeOf(x)),
      pan: (pixels) => {
        scene.show(scene.start + timeOf(pixels), scene.span);
        this.#describe(scene.picked);
        this.#update();
      },
    });
  }

  /**
   * @param {number} factor
   * @param {number} [around]
   */
  #zoom(factor, around) {
    this.scene.zoom(factor, around);
    this.#describe(this.scene.picked);
    this.#update();
  }

  /**
   * @param {Spot | undefined} spot
   * @param {Spot | undefined} anchor
   */
  #pick(spot, anchor = spot) {
    if (!spot) return;
    this.scene.pick(spot, anchor);
    this.#scrollToPicked();
    this.#describe(spot);
    this.#update();
    remember("call", [spot.track, spot.call]);
  }

  #scrollToPicked() {
    if (!this.scene.picked) return;
    const top = this.scene.picked.track * TRACK_HEIGHT;
    const lowest = top + 2 * TRACK_HEIGHT - this.#box.clientHeight;
    this.#box.scrollTop = Math.min(top, Math.max(lowest, this.#box.scrollTop));
  }

  /** @param {Spot | undefined} spot */
  #describe(spot) {
    const { anchor, summary } = this.scene;
    this.#status.textContent = spot ? describeBar(this.scene, spot) : summary;
    const begun = this.incidents.find(
      (it) => it && it.spot.track === anchor?.track && it.spot.call === anchor.call,
    );
    this.#verdict.textContent = begun?.sentence ?? "";
  }

  /** Follows a change of the stretch of time. */
  #update(isJump = false) {
    const { start, span, whole } = this.scene;
    remember("time", span < whole ? [start, span].map(Math.round) : [], isJump);
    this.repaint();
  }
}
