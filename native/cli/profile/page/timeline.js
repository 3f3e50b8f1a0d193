// Draws the timeline. Users' text reaches the page only through fillText and textContent.

/**
 * Times are in ms. A part's kind names its colour.
 * @typedef {{kind: string, start: number, ms: number}} Part
 * @typedef {{lane: string, start: number, ms: number, parts: Part[], describe: () => string[]}} Span
 * @typedef {{name: string, spans: Span[]}} Lane
 * @typedef {[number, number, number, number, number, number, boolean, number, number, number,
 *     number, number]} CallRow
 */

const MOST_THREAD_LANES = 24;
const AXIS_HEIGHT = 22;
const LABEL_HEIGHT = 18;
const BAR_HEIGHT = 20;
const LANE_HEIGHT = LABEL_HEIGHT + BAR_HEIGHT + 4;
const NARROWEST_VIEW_MS = 0.001;

const element = (/** @type {string} */ selector) =>
  /** @type {HTMLElement} */ (document.querySelector(selector));
const canvas = /** @type {HTMLCanvasElement} */ (element("canvas"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
const tip = element("#tip");

/** @type {{texts: string[], sites: number[], calls: CallRow[], kernels: number[][]}} */
const { texts, sites, calls, kernels } = JSON.parse(element("#events").textContent ?? "");

/** Three digits; or as many as tell apart times that differ by `step`. */
function timeText(/** @type {number} */ ms, step = ms / 100) {
  if (ms === 0) return "0";
  const [unit, size] = ms < 1 ? ["µs", 1e-3] : ms < 1000 ? ["ms", 1] : ["s", 1000];
  const places = Math.max(0, -Math.floor(Math.log10(step / size) + 1e-9));
  return `${(ms / size).toFixed(places)} ${unit}`;
}

/** @returns {Span} */
function callSpan(/** @type {CallRow} */ row) {
  const [lane, site, start, ms, op, elements, onGpu, reason, uploadStart, ...phaseTimes] = row;
  let next = uploadStart;
  const phases = ["upload", "kernel", "download"]
    .map((kind, at) => {
      const phase = { kind, start: next, ms: phaseTimes[at] };
      next += phase.ms;
      return phase;
    })
    .filter((phase) => phase.ms > 0);
  const describe = () => [
    `${texts[op]} at ${texts[sites[site]]}`,
    `${elements.toLocaleString("en")} elements, on thread ${texts[lane]}`,
    `${timeText(ms)} on the ${onGpu ? "GPU" : "CPU"}${texts[reason] && ` (${texts[reason]})`}`,
    phases.map((phase) => `${phase.kind} ${timeText(phase.ms)}`).join(", "),
  ];
  const parts = [{ kind: onGpu || phases.length > 0 ? "other" : "cpu", start, ms }, ...phases];
  // A call that fell back reaches the CPU only after its phases.
  if (!onGpu && phases.length > 0 && next < start + ms) {
    parts.push({ kind: "cpu", start: next, ms: start + ms - next });
  }
  return { lane: texts[lane], start, ms, parts, describe };
}

/** @returns {Span} */
function kernelSpan(/** @type {number[]} */ [lane, site, start, ms, name, method, grid, block]) {
  const describe = () => [
    texts[name],
    texts[method] && `made from ${texts[method]}`,
    `for ${texts[sites[site]]}`,
    `${timeText(ms)}, grid ${texts[grid]}, block ${texts[block]}`,
  ];
  return { lane: texts[lane], start, ms, parts: [{ kind: "kernel", start, ms }], describe };
}

/** The busiest lanes come first. Those past `most` share one. */
function lanesOf(/** @type {Span[]} */ spans, most = Infinity) {
  /** @type {Map<string, Lane & {ms: number}>} */
  const byName = new Map();
  for (const span of spans) {
    const lane = byName.get(span.lane) ?? { name: span.lane, spans: [], ms: 0 };
    lane.spans.push(span);
    lane.ms += span.ms;
    byName.set(span.lane, lane);
  }
  /** @type {Lane[]} */
  const found = [...byName.values()].sort((a, b) => b.ms - a.ms);
  if (found.length > most) {
    const rest = found.splice(most - 1);
    found.push({ name: `${rest.length} other threads`, spans: rest.flatMap((lane) => lane.spans) });
  }
  // A nested call is drawn after the one that holds it.
  for (const lane of found) lane.spans.sort((a, b) => a.start - b.start);
  return found;
}

const lanes = [
  ...lanesOf(calls.map(callSpan), MOST_THREAD_LANES),
  ...lanesOf(kernels.map(kernelSpan)),
];
const totalMs = lanes
  .flatMap((lane) => lane.spans)
  .reduce((end, span) => Math.max(end, span.start + span.ms), NARROWEST_VIEW_MS);
let view = { start: 0, ms: totalMs };

const xOf = (/** @type {number} */ ms, /** @type {number} */ width) =>
  ((ms - view.start) / view.ms) * width;
const timeAt = (/** @type {number} */ x) => view.start + (x / canvas.clientWidth) * view.ms;

function draw() {
  const width = canvas.clientWidth;
  const height = AXIS_HEIGHT + lanes.length * LANE_HEIGHT;
  canvas.style.height = `${height}px`;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  pen.font = `12px ${style.fontFamily}`;
  let current = "";
  const use = (/** @type {string} */ colour) => {
    if (colour !== current) pen.fillStyle = style.getPropertyValue(`--${colour}`);
    current = colour;
  };

  // Ticks lie 1, 2 or 5 times a power of ten apart.
  const least = (view.ms / width) * 100;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  for (let tick = Math.ceil(view.start / step); tick * step < view.start + view.ms; tick++) {
    const x = Math.round(xOf(tick * step, width));
    use("rule");
    pen.fillRect(x, 0, 1, AXIS_HEIGHT);
    use("faint");
    const label = timeText(tick * step, step);
    if (x + 4 + pen.measureText(label).width <= width) pen.fillText(label, x + 4, 13);
  }

  lanes.forEach((lane, row) => {
    const top = AXIS_HEIGHT + row * LANE_HEIGHT + LABEL_HEIGHT;
    use("text");
    pen.fillText(lane.name, 0, top - 4);
    use("panel");
    pen.fillRect(0, top, width, BAR_HEIGHT);
    for (const span of lane.spans) {
      for (const part of span.parts) {
        const left = Math.max(xOf(part.start, width), -1);
        const right = Math.min(xOf(part.start + part.ms, width), width + 1);
        if (right < 0 || left > width) continue;
        use(part.kind);
        // The gap parts neighbours of one colour, and the shortest still gets a pixel.
        pen.fillRect(Math.min(left, width - 1), top, Math.max(right - left - 0.5, 1), BAR_HEIGHT);
      }
    }
  });
}

function show(/** @type {number} */ start, /** @type {number} */ ms) {
  view = { start: Math.max(0, Math.min(start, totalMs - ms)), ms: Math.min(ms, totalMs) };
  tip.hidden = true;
  draw();
}

function zoom(/** @type {number} */ factor, around = view.start + view.ms / 2) {
  const ms = Math.min(Math.max(view.ms * factor, NARROWEST_VIEW_MS), totalMs);
  show(around - ((around - view.start) * ms) / view.ms, ms);
}

const pan = (/** @type {number} */ share) => show(view.start + share * view.ms, view.ms);

/** The innermost span under the pointer; else the nearest, if it is within a few pixels. */
function spanAt(/** @type {MouseEvent} */ { offsetX, offsetY }) {
  const time = timeAt(offsetX);
  let nearest = timeAt(offsetX + 4) - time;
  let found;
  for (const span of lanes[Math.floor((offsetY - AXIS_HEIGHT) / LANE_HEIGHT)]?.spans ?? []) {
    const distance = Math.max(0, span.start - time, time - span.start - span.ms);
    if (distance <= nearest) [nearest, found] = [distance, span];
  }
  return found;
}

function showTip(/** @type {MouseEvent} */ event) {
  const span = spanAt(event);
  tip.hidden = !span;
  if (!span) return;
  tip.textContent = span.describe().filter(Boolean).join("\n");
  const { clientWidth, clientHeight } = document.documentElement;
  const fitsBelow = event.clientY + 16 + tip.offsetHeight < clientHeight;
  tip.style.left = `${Math.min(event.clientX + 12, clientWidth - tip.offsetWidth - 4)}px`;
  tip.style.top = `${event.clientY + (fitsBelow ? 16 : -8 - tip.offsetHeight)}px`;
}

function listen() {
  let lastX = 0;
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    lastX = event.clientX;
    showTip(event);
  };
  canvas.onpointermove = (event) => {
    if (!canvas.hasPointerCapture(event.pointerId)) return showTip(event);
    pan((lastX - event.clientX) / canvas.clientWidth);
    lastX = event.clientX;
  };
  canvas.onmouseleave = window.onscroll = () => {
    tip.hidden = true;
  };
  canvas.ondblclick = (event) => {
    const span = spanAt(event);
    if (span) show(span.start - span.ms * 0.05, Math.max(span.ms * 1.1, NARROWEST_VIEW_MS));
  };
  canvas.onwheel = (event) => {
    // A plain wheel scrolls the page. A pinch arrives as a wheel with Ctrl.
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(Math.exp(event.deltaY / 200), timeAt(event.offsetX));
  };

  /** @type {Record<string, () => void>} */
  const keys = {
    "+": () => zoom(0.5),
    "=": () => zoom(0.5),
    "-": () => zoom(2),
    ArrowLeft: () => pan(-0.2),
    ArrowRight: () => pan(0.2),
  };
  canvas.onkeydown = (event) => keys[event.key]?.();
  element("#zoom-in").onclick = keys["+"];
  element("#zoom-out").onclick = keys["-"];
  element("#zoom-all").onclick = () => show(0, totalMs);
  window.onresize = matchMedia("(prefers-color-scheme: dark)").onchange = draw;
}

if (lanes.length > 0) {
  element("#timeline").hidden = false;
  listen();
  draw();
}
