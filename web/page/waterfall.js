// The spectrum's history, with the labels that passed.

import { html } from "./dom.js";
import { Plot, colour } from "./plot.js";

/** @import {Frame} from "./api.js" */
/** @import {Range} from "./plot.js" */

const depth = 300;
const mostColumns = 1024;

// Each stop is lighter than the last, so the picture also reads without colour.
const stops = [[7, 11, 22], [14, 34, 72], [16, 88, 126], [34, 160, 156], [160, 222, 132], [255, 248, 200]];
const shades = Array.from({ length: 256 }, (_, i) => {
  const at = (i / 256) * (stops.length - 1);
  const [low, high] = stops.slice(Math.floor(at));
  return [...low.map((part, c) => part + (high[c] - part) * (at % 1)), 255];
});

export class Waterfall {
  /** @param {number} bins */
  constructor(bins) {
    this.group = Math.ceil(bins / mostColumns);
    this.image = html("canvas", { width: Math.ceil(bins / this.group), height: depth });
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.image.getContext("2d"));
    this.row = new ImageData(this.image.width, 1);
    /** The newest first. @type {{time: number, labels: Frame["labels"]}[]} */
    this.rows = [];
    this.top = 0; // the image is a ring, and this is its newest row
  }

  /** @param {Frame} frame @param {Range} levels */
  add(frame, { from, to }) {
    for (let column = 0; column < this.row.width; column++) {
      const level = Math.max(...frame.traces[0].slice(column * this.group, (column + 1) * this.group));
      this.row.data.set(shades[Math.max(0, Math.min(255, Math.floor((256 * (level - from)) / (to - from))))], 4 * column);
    }
    this.top = (this.top + depth - 1) % depth;
    this.pen.putImageData(this.row, 0, this.top);
    this.rows.unshift({ time: performance.now() / 1000, labels: frame.labels });
    this.rows.length = Math.min(depth, this.rows.length);
  }

  /** Keeps the history under its frequencies when the centre moves. @param {number} bins */
  shift(bins) {
    this.pen.globalCompositeOperation = "copy";
    this.pen.drawImage(this.image, Math.round(bins / this.group), 0);
  }

  /** @param {Range} across */
  draw(across) {
    const { rows } = this;
    const period = rows.length > 10 ? (rows[0].time - rows[rows.length - 1].time) / (rows.length - 1) : 1 / 30;
    const plot = new Plot("waterfall", across, { from: -period * depth, to: 0, unit: "s" });
    plot.axes(false);
    const { pen, left, top, width, height } = plot;
    pen.fillStyle = `rgb(${stops[0]})`;
    pen.fillRect(left, top, width, height);
    const [newer, split] = [depth - this.top, Math.round((height * (depth - this.top)) / depth)];
    pen.drawImage(this.image, 0, this.top, this.image.width, newer, left, top, width, split);
    if (this.top) pen.drawImage(this.image, 0, 0, this.image.width, this.top, left, top + split, width, height - split);
    let free = 0;
    rows.forEach(({ labels }, i) => {
      const [last, y] = [labels.at(-1), top + (height * i) / depth];
      if (!last) return;
      pen.fillStyle = colour("second");
      pen.fillRect(left, y, 12, 1.5);
      if (y < free) return;
      plot.tag(`${last.key} ${last.text}`, left + 14, y - 8, "second");
      free = y + 18;
    });
  }
}
