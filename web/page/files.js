// The texts being edited, with their faults.

import { Refusal } from "./api.js";
import { $, button, html, messageOf, write } from "./dom.js";

/** @import {Fault} from "./api.js" */
/** @typedef {{path: string, text: string, version: string, unsaved: boolean, blocks?: string[], changed?: boolean}} File */

const field = /** @type {HTMLTextAreaElement} */ ($("text"));

/** The topology, and then its kernels. @type {File[]} */
export let files = [];
/** @type {Fault[]} */
let faults = [];
let shown = "";

const current = () => files.find((file) => file.path === shown) ?? files[0];

/** @param {string} path */
const base = (path) => path.replace(/.*[\\/]/, "");

/** @param {File[]} list */
export function load(list) {
  [files, faults] = [list, []];
  open(shown);
}

/** @param {File} file @param {string} text */
export function change(file, text) {
  if (text !== file.text) Object.assign(file, { text, changed: true });
  open(shown);
}

/** @param {string} path @param {number} line */
export function open(path, line = 0) {
  shown = path;
  const file = current();
  if (field.value !== file.text) field.value = file.text;
  $("files").replaceChildren(...files.map((f) =>
    button(() => (open(f.path), field.focus()), { "aria-pressed": String(f === file), title: f.path }, base(f.path) + (f.changed || f.unsaved ? " •" : ""))));
  write($("edit-state"), files.some((f) => f.changed) ? "not applied" : files.some((f) => f.unsaved) ? "applied, not saved" : "saved");
  const lines = file.text.split("\n");
  const bad = new Set(faults.filter((fault) => fault.file === file.path).map((fault) => fault.line));
  const numbers = new DocumentFragment();
  lines.forEach((_, i) => numbers.append(html("div", { class: bad.has(i + 1) ? "bad" : "" }, String(i + 1))));
  $("gutter").replaceChildren(numbers);
  $("faults").replaceChildren(...faults.map((fault) =>
    button(() => reveal(fault), {}, (fault.file ? `${base(fault.file)}:${fault.line ?? 1}: ` : "") + fault.message)));
  if (line > 0 && line <= lines.length) {
    const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
    field.focus();
    field.setSelectionRange(start, start + lines[line - 1].length);
    field.scrollTop = (line - 4) * parseFloat(getComputedStyle(field).lineHeight);
  }
  $("gutter").scrollTop = field.scrollTop;
}

/** @param {Fault} fault */
function reveal(fault) {
  if (fault.file && files.some((file) => file.path === fault.file)) open(fault.file, fault.line);
}

/** Lists an error's faults, or none. @param {unknown} [error] @param {boolean} go to the first */
export function report(error, go = false) {
  faults = error instanceof Refusal ? error.faults : error ? [{ message: messageOf(error) }] : [];
  open(shown);
  if (go && faults.length) reveal(faults[0]);
}

field.oninput = () => change(current(), field.value);
field.onscroll = () => ($("gutter").scrollTop = field.scrollTop);
addEventListener("beforeunload", (event) => files.some((file) => file.changed) && event.preventDefault());
