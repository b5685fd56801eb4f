// Watches one output, and draws its frames.

import { pieces, request } from "./api.js";
import { $, minus, press, si, sleep, write } from "./dom.js";
import { Plot, colour, forgetColours, margin } from "./plot.js";
import { Waterfall } from "./waterfall.js";

/** @import {Frame} from "./api.js" */
/** @import {Range} from "./plot.js" */

const views = ["spectrum", "time", "constellation"];
const size = /** @type {HTMLSelectElement} */ ($("size"));
let [view, output, held, queued, pointer] = [views[0], "", false, false, NaN];
let trouble = "";
let watching = new AbortController();
/** @type {Frame | undefined} */
let frame;
/** @type {Waterfall | undefined} */
let waterfall;
/** @type {Range | undefined} */
let levels;
/** The spectrum, averaged over a few frames. @type {number[]} */
let smooth = [];

/** @param {string} name "block.port" */
export function watch(name) {
  if (name === output) return;
  write($("output"), ($("output").title = output = name));
  restart();
}

function restart() {
  [frame, trouble] = [undefined, ""];
  press($("hold"), (held = false));
  for (const name of views) press($(`view-${name}`), name === view);
  $("waterfall-box").hidden = view !== "spectrum";
  redraw();
  void connect();
}

async function connect() {
  watching.abort();
  const { signal } = (watching = new AbortController());
  while (output && !document.hidden && !held && !signal.aborted) {
    try {
      const decoder = new TextDecoder();
      let text = "";
      const query = { output, view: view === "spectrum" ? view : "time", size: size.value };
      for await (const piece of pieces(await request("frames", query, { signal }))) {
        const lines = (text + decoder.decode(piece, { stream: true })).split("\n");
        text = lines.pop() ?? "";
        if (!signal.aborted) for (const line of lines) take(JSON.parse(line));
      }
    } catch {
      // The header tells when the run has gone, and an edit may bring the output back.
    }
    await sleep(500);
  }
}

/** @param {Frame | {error: string}} next */
function take(next) {
  if ("error" in next) {
    [frame, trouble] = [undefined, next.error];
    return redraw();
  }
  const [values] = next.traces;
  if (frame?.traces[0].length !== values.length || frame.step !== next.step) {
    [levels, smooth, waterfall] = [undefined, values, new Waterfall(values.length)];
  } else if (frame.start !== next.start) {
    smooth = values;
    waterfall?.shift((frame.start - next.start) / next.step);
  }
  frame = next;
  if (view === "spectrum") smooth = values.map((value, i) => (next.y_unit ? 10 * Math.log10(0.3 * 10 ** (value / 10) + 0.7 * 10 ** (smooth[i] / 10)) : value));
  levels = settle(levels, view === "spectrum" ? spectrumLevels(next) : itemLevels(next));
  if (view === "spectrum") waterfall?.add(next, levels);
  redraw();
}

/** @param {Frame} frame @returns {Range} */
function spectrumLevels({ traces: [values], y_unit: unit }) {
  const sorted = Float32Array.from(values).sort();
  const [low, high] = [sorted[sorted.length >> 3], sorted[sorted.length - 1]];
  if (!unit) return { from: sorted[0], to: high + 0.1 * (high - sorted[0] || 1), unit };
  const to = 10 * Math.ceil(high / 10 + 0.5);
  return { from: Math.min(to - 50, Math.max(to - 150, 10 * Math.floor(low / 10 - 0.8))), to, unit };
}

/** @param {Frame} frame @returns {Range} */
function itemLevels({ traces }) {
  const [low, high] = [Math.min(...traces.map((t) => Math.min(...t))), Math.max(...traces.map((t) => Math.max(...t)))];
  const to = 1.2 * (Math.max(high, -low) || 1);
  return { from: low >= 0 && view === "time" ? -0.05 * to : -to, to, unit: "" };
}

/** Keeps a scale still until it fits badly. @param {Range | undefined} old @param {Range} wanted */
function settle(old, wanted) {
  if (!old) return wanted;
  const span = old.to - old.from;
  const [above, below] = [(old.to - wanted.to) / span, (wanted.from - old.from) / span];
  return above < -0.07 || below < -0.2 || above + below > 0.45 ? wanted : old;
}

export function redraw() {
  if (queued) return;
  queued = true;
  requestAnimationFrame(() => {
    queued = false;
    if (!frame || !levels) drawNothing();
    else if (view === "constellation") drawConstellation(frame, levels);
    else drawTraces(frame, levels);
  });
}

/** @param {string[][]} three names with values */
function readouts(...three) {
  ["first", "second", "third"].forEach((id, i) => {
    write($(`${id}-name`), three[i]?.[0] ?? "");
    write($(id), three[i]?.[1] ?? "");
  });
}

function drawNothing() {
  const range = { from: 0, to: 1, unit: "" };
  new Plot("waterfall", range, range);
  const plot = new Plot("plot", range, range);
  const text = trouble.split("\n")[0] || (output ? "Waiting for items" : "Choose an edge");
  plot.tag(text, plot.x(0.5) - plot.pen.measureText(text).width / 2, plot.y(0.5), trouble ? "bad" : "dim");
  readouts();
}

/** @param {Frame} frame */
function itemReadouts({ traces, type, rate }) {
  const parts = type.startsWith("c") ? traces : traces.slice(0, 1);
  const power = traces[0].map((_, i) => parts.reduce((sum, part) => sum + part[i] ** 2, 0));
  const rms = Math.sqrt(power.reduce((sum, p) => sum + p, 0) / power.length);
  readouts(["RMS", si(rms, "", 4)], ["Peak", si(Math.sqrt(Math.max(...power)), "", 4)], ["Rate", rate ? si(rate, "S/s", 4) : "–"]);
}

/**
 * How far a tone between two bins is from the highest, in bins and in decibels:
 * the top of the parabola through that bin and its neighbours.
 * @param {number[]} values @param {number} peak
 */
function crest(values, peak) {
  const [left, middle, right] = [values[peak - 1], values[peak], values[peak + 1]];
  const aside = (left - right) / (2 * (left - 2 * middle + right)) || 0;
  return [aside, aside && ((right - left) * aside) / 4];
}

/** @param {Frame} frame @param {Range} levels */
function drawTraces(frame, levels) {
  const { start, step, x_unit: unit, y_unit: levelUnit } = frame;
  const traces = view === "spectrum" ? [smooth] : frame.traces;
  const across = { from: start, to: start + step * Math.max(1, traces[0].length - 1), unit };
  /** As many digits as tell two neighbours apart. @param {number} i */
  const where = (i) => si(start + i * step, unit, Math.min(12, 2 + Math.floor(Math.log10(10 + Math.abs(start / step + i)))));
  /** @param {number} value */
  const level = (value) => (levelUnit ? `${minus(value.toFixed(1))} ${levelUnit}` : si(value, "", 4));
  const plot = new Plot("plot", across, levels);
  plot.axes(true);
  traces.forEach((values, i) => plot.trace(values, start, step, i ? "second" : "accent", view === "spectrum"));
  if (view === "spectrum") {
    const [values] = frame.traces;
    const peak = values.indexOf(Math.max(...values));
    plot.tag(levelUnit, plot.left + 2, plot.top + 3, "dim");
    Object.assign(plot.pen, { fillStyle: colour("text"), textAlign: "center" });
    plot.pen.fillText("▾", plot.x(start + peak * step), plot.y(smooth[peak]) - 4);
    const [aside, higher] = levelUnit === "dBFS" ? crest(values, peak) : [0, 0];
    readouts(["Peak", where(peak + aside)], ["Level", level(values[peak] + higher)], ["Bin", si(step, unit)]);
    if ($("waterfall").clientHeight) waterfall?.draw(across);
  } else {
    frame.labels.forEach(({ index, key, text }, i) => plot.mark(`${key} ${text}`, plot.x((index - frame.index) * step), 1 + (i % 4), "device"));
    itemReadouts(frame);
  }
  const i = Math.round(((pointer - plot.left) / plot.width) * (traces[0].length - 1));
  if (i in traces[0]) plot.mark(`${where(i)}   ${traces.map((values) => level(values[i])).join(", ")}`, pointer, 0, "text");
}

/** @param {Frame} frame @param {Range} levels */
function drawConstellation(frame, levels) {
  const [re, im] = frame.traces;
  const plot = new Plot("plot", levels, levels, true);
  plot.axes(true);
  Object.assign(plot.pen, { fillStyle: colour("accent"), globalAlpha: 0.6 });
  re.forEach((value, i) => plot.pen.fillRect(plot.x(value) - 1.25, plot.y(im?.[i] ?? 0) - 1.25, 2.5, 2.5));
  itemReadouts(frame);
}

export function recolour() {
  forgetColours();
  redraw();
}

for (const name of views) {
  $(`view-${name}`).onclick = () => {
    view = name;
    restart();
  };
}
$("hold").onclick = () => {
  press($("hold"), (held = !held));
  void connect();
};
$("plot").onpointermove = $("plot").onpointerleave = (event) => {
  pointer = event.type === "pointermove" ? event.offsetX : NaN;
  redraw();
};
$("plot").onkeydown = (event) => {
  const by = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  if (!by) return;
  const width = $("plot").clientWidth;
  pointer = Math.max(margin.left, Math.min(width - margin.right, (pointer || width / 2) + by * (event.shiftKey ? 20 : 1)));
  redraw();
};
$("plot").onblur = () => (pointer = NaN);
size.onchange = restart;
document.onvisibilitychange = connect;
new ResizeObserver(redraw).observe($("plot"));
restart();
