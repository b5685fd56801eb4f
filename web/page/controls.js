// Controls, made from the descriptions of parameters.

import { set } from "./api.js";
import { html, messageOf, si } from "./dom.js";

/** @import {Param} from "./api.js" */
/** @typedef {{element: HTMLElement, show(value: unknown, asked: number): void}} Control */

/** A value of more characters gets a field of several lines. */
const shortValue = 18;

/** Writes a list or a mapping as a topology does. @param {unknown} value @returns {string} */
function nestedText(value) {
  if (typeof value === "number" && value % 100 === 0 && Math.abs(value) < 1e12) return si(value, "", 12).replace(" ", "").replace("−", "-");
  if (Array.isArray(value)) return `[${value.map(nestedText).join(", ")}]`;
  if (value && typeof value === "object") return `{${Object.entries(value).map((entry) => entry.map(nestedText).join(": ")).join(", ")}}`;
  return typeof value === "string" && /^[^\s[\]{},:"]([^[\]{},:"\n]*[^\s[\]{},:"])?$/.test(value) && value !== "null" ? value : JSON.stringify(value);
}

/** Writes a value so that it can be typed again. @param {unknown} value @param {string} [unit] */
export function valueText(value, unit) {
  if (typeof value === "number" && unit === "Hz") return si(value, unit, 12).replace("−", "-");
  return typeof value === "string" ? value : value === null ? "" : nestedText(value);
}

/** Reads a list or a mapping whose words, as in a topology, need no quotes. @param {string} text @returns {unknown} */
function typedValue(text) {
  if (!/^[[{]/.test(text)) return text;
  const words = /"(?:[^"\\]|\\.)*"|[^\s[\]{},:"][^[\]{},:"]*/g;
  try {
    return JSON.parse(text.replace(/,(?=\s*[\]}]$)/, "").replace(words, (word) => (/^"|^null\s*$/.test(word) ? word : JSON.stringify(word.trim()))));
  } catch {
    throw new Error("write a list like [1, 2, 3], and a mapping like {name: value}");
  }
}

/** Turns each entry of args into a parameter of its own. @param {Param[]} params @returns {Param[]} */
export const spread = (params) => params.flatMap((param) => param.name !== "args" ? [param] :
  Object.entries(param.value ?? {}).map(([key, value]) =>
    ({ ...param, name: `args.${key}`, doc: "", type: "", value: typeof value === "string" && Number.isFinite(Number(value)) ? Number(value) : value })));

/**
 * A slider's reach: the stated bounds where they are near, and otherwise the
 * band of the stream or a few times the value.
 * @param {Param} param @param {number} value @param {number} rate of the block's stream
 */
function reach({ name, type, unit, min = -Infinity, max = Infinity }, value, rate) {
  let [low, high] = [value < 0 ? 4 * value : 0, value > 0 ? 4 * value : value < 0 ? 0 : 1];
  if (name === "frequency" && rate) [low, high] = Math.abs(value) <= rate / 2 ? [-rate / 2, rate / 2] : [value - rate, value + rate];
  else if (unit === "dB" || name === "gain" && type === "text") [low, high] = [Math.min(0, value - 30), Math.max(50, value + 30)];
  if (max - min <= 1000) [low, high] = [min, max];
  const step = Math.max(type === "integer" ? 1 : 0, Number(`1e${Math.floor(Math.log10((high - low) / 200))}`));
  /** @param {number} x */
  const tidy = (x) => String(Number((step * x).toPrecision(12)));
  return { min: tidy(Math.ceil(Math.max(low, min) / step)), max: tidy(Math.floor(Math.min(high, max) / step)), step: String(step) };
}

/** @param {Param} param @param {HTMLElement} field @param {HTMLElement[]} more */
export function frame(param, field, ...more) {
  const name = param.unit && param.unit !== "Hz" ? `${param.name} (${param.unit})` : param.name;
  return html("div", { class: "control" }, html("label", {}, html("span", {}, name), field), ...more, html("p", {}, param.doc));
}

/** @param {string} block @param {Param} param @param {number} rate @returns {Control} */
export function control(block, param, rate) {
  const fault = html("p", { class: "bad", role: "alert" });
  const choices = param.choices ?? (param.type === "boolean" ? ["true", "false"] : undefined);
  const attributes = { name: param.name, spellcheck: "false", autocomplete: "off", placeholder: param.default ?? "" };
  const long = typeof (param.value ?? "") === "object" || /^(list|mapping)/.test(param.type) || typeof param.value === "string" && param.value.length > shortValue;
  const field = choices ? html("select", { name: param.name }, ...choices.map((choice) => html("option", {}, choice))) :
    long ? html("textarea", { ...attributes, rows: 1 }) : html("input", { ...attributes, type: "text" });
  const slider = html("input", { type: "range", name: param.name, "aria-label": param.name, hidden: "" });
  /** @type {string | undefined} */
  let waiting;
  let [sending, typing, unsent, answered] = [false, false, false, 0];

  /** @param {unknown} value @param {number} asked when; what was asked before the last change is stale */
  function show(value, asked = Infinity) {
    if (sending || asked < answered) return;
    const text = valueText(value, param.unit);
    if (!typing && field.value !== text) field.value = text;
    const number = typeof value === "number" ? value : typeof value === "string" && value && !choices ? Number(value) : NaN;
    if (Number.isFinite(number) && (slider.hidden || number < Number(slider.min) || number > Number(slider.max))) {
      Object.assign(slider, reach(param, number, rate));
    }
    slider.hidden = !Number.isFinite(number);
    slider.value = String(number);
  }

  /** Sends one change at a time, and only the latest. @param {string} text */
  async function send(text) {
    [waiting, unsent] = [text, false];
    while (!sending && waiting !== undefined) {
      const next = waiting;
      [sending, waiting] = [true, undefined];
      try {
        const { value } = await set(block, param.name, param.type === "text" ? next : typedValue(next));
        [sending, typing, answered, fault.textContent] = [false, unsent, performance.now(), ""];
        if (waiting === undefined) show(value);
      } catch (error) {
        [sending, fault.textContent] = [false, messageOf(error)];
      }
    }
  }

  field.oninput = () => (typing = unsent = true);
  field.onblur = () => (typing = false);
  field.onchange = () => unsent && send(field.value.trim());
  field.onkeydown = (event) => {
    if (event.key === "Escape") [typing, unsent, fault.textContent] = [false, false, ""]; // so leaving the field sends nothing
  };
  field.onkeypress = (event) => {
    if (event.key !== "Enter" || event.shiftKey || choices) return;
    event.preventDefault();
    void send(field.value.trim());
  };
  slider.oninput = () => {
    field.value = valueText(Number(slider.value), param.unit);
    void send(slider.value);
  };
  show(param.value);
  return { element: frame(param, field, slider, fault), show };
}
