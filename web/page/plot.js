// A canvas with axes.

import { $, si } from "./dom.js";

/** @typedef {{from: number, to: number, unit: string}} Range */

export const margin = { left: 58, right: 22, top: 12, bottom: 26 };

/** @type {Map<string, string>} */
const colours = new Map();

/** A canvas cannot read light-dark(), so an element resolves it. @param {string} name */
export function colour(name) {
  if (!colours.has(name)) {
    $("plot").style.color = `var(--${name})`;
    colours.set(name, getComputedStyle($("plot")).color);
  }
  return colours.get(name) ?? "";
}

export const forgetColours = () => colours.clear();

/** Gives about so many round values in a range. @param {Range} range @param {number} count */
function ticks({ from, to }, count) {
  const rough = (to - from) / Math.max(2, count);
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * ([1, 2, 5].find((m) => m * decade >= rough) ?? 10);
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.min(50, Math.floor(to / step) - first + 1) }, (_, i) => (first + i) * step);
}

export class Plot {
  /** Clears the canvas. @param {string} id @param {Range} across @param {Range} up @param {boolean} square */
  constructor(id, across, up, square = false) {
    const canvas = /** @type {HTMLCanvasElement} */ ($(id));
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    const [columns, rows] = [width, height].map((n) => Math.round(n * devicePixelRatio));
    if (canvas.width !== columns || canvas.height !== rows) Object.assign(canvas, { width: columns, height: rows });
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.pen.reset();
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = "11px Inter, system-ui, sans-serif";
    this.across = across;
    this.up = up;
    const room = [width - margin.left - margin.right, height - margin.top - margin.bottom];
    this.width = square ? Math.min(...room) : room[0];
    this.height = square ? this.width : room[1];
    this.left = Math.round(margin.left + (room[0] - this.width) / 2);
    this.top = Math.round(margin.top + (room[1] - this.height) / 2);
    this.pen.fillStyle = colour("panel");
    this.pen.fillRect(this.left, this.top, this.width, this.height);
  }

  /** @param {number} value */
  x(value) {
    return this.left + (this.width * (value - this.across.from)) / (this.across.to - this.across.from);
  }

  /** @param {number} value */
  y(value) {
    return this.top + (this.height * (this.up.to - value)) / (this.up.to - this.up.from);
  }

  /** Draws the scales, and keeps what follows inside them. @param {boolean} grid */
  axes(grid) {
    const { pen, left, top, width, height } = this;
    /** @param {number} value @param {Range} range */
    const name = (value, range) => si(value, ["Hz", "s"].includes(range.unit) ? range.unit : "", 9);
    Object.assign(pen, { fillStyle: colour("dim"), strokeStyle: colour("line"), textAlign: "center" });
    pen.beginPath();
    for (const value of ticks(this.across, width / 80)) {
      const x = Math.round(this.x(value)) + 0.5;
      pen.moveTo(x, grid ? top : top + height);
      pen.lineTo(x, top + height + 4);
      pen.fillText(name(value, this.across), x, top + height + 17);
    }
    pen.textAlign = "right";
    for (const value of ticks(this.up, height / 32)) {
      const y = Math.round(this.y(value)) + 0.5;
      pen.moveTo(left - 4, y);
      pen.lineTo(grid ? left + width : left, y);
      pen.fillText(name(value, this.up), left - 8, y + 4);
    }
    pen.rect(left + 0.5, top + 0.5, width, height);
    pen.stroke();
    pen.beginPath();
    pen.rect(left, top, width, height);
    pen.clip();
  }

  /** @param {number[]} values @param {number} start @param {number} step @param {string} name of a colour @param {boolean} shaded */
  trace(values, start, step, name, shaded) {
    const { pen } = this;
    Object.assign(pen, { strokeStyle: colour(name), lineWidth: 1.2, lineJoin: "bevel" });
    pen.beginPath();
    values.forEach((value, i) => pen.lineTo(this.x(start + i * step), this.y(value)));
    pen.stroke();
    if (!shaded) return;
    pen.lineTo(this.left + this.width, this.top + this.height);
    pen.lineTo(this.left, this.top + this.height);
    Object.assign(pen, { fillStyle: colour(name), globalAlpha: 0.12 });
    pen.fill();
    pen.globalAlpha = 1;
  }

  /** Writes on a backing, inside the axes. @param {string} text @param {number} x @param {number} y @param {string} name of a colour */
  tag(text, x, y, name) {
    const { pen } = this;
    const width = pen.measureText(text).width + 10;
    x = Math.max(this.left + 1, Math.min(x, this.left + this.width - width));
    Object.assign(pen, { fillStyle: colour("panel"), globalAlpha: 0.85, textAlign: "left" });
    pen.fillRect(x, y, width, 17);
    Object.assign(pen, { fillStyle: colour(name), globalAlpha: 1 });
    pen.fillText(text, x + 5, y + 12);
  }

  /** Marks a place with a line. @param {string} text @param {number} x @param {number} row @param {string} name of a colour */
  mark(text, x, row, name) {
    this.pen.fillStyle = colour(name);
    this.pen.fillRect(Math.round(x), this.top, 1, this.height);
    this.tag(text, x + 2, this.top + 4 + 18 * row, name);
  }
}
