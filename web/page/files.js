// The texts being edited, with their faults.

import { Refusal } from "./api.js";
import { $, button, html, messageOf, press, write } from "./dom.js";

/** @import {Fault} from "./api.js" */
/** @typedef {{path: string, kind: string, text: string, version: string, unsaved: boolean, changed?: boolean}} File */

const field = /** @type {HTMLTextAreaElement} */ ($("text"));

/** The topology, and then the files that it uses. @type {File[]} */
export let files = [];
/** Those that are changed, also if the topology does not use them just now. @type {Map<string, File>} */
const changed = new Map();
/** @type {Fault[]} */
let faults = [];
let [shown, last] = ["", ""];

export const current = () => files.find((file) => file.path === shown) ?? files[0];

/** @param {string} path */
const base = (path) => path.replace(/.*[\\/]/, "");

/** The files that are changed, as the server takes them. @param {File[]} among */
export const edits = (among = [...changed.values()]) => among.filter((file) => file.changed).map(({ path, text, version }) => ({ path, text, version }));

/** Takes the server's files, but keeps the changes to them. @param {File[]} list @param {boolean} partial a fault may hide some */
export function merge(list, partial = false) {
  if (partial) list = [...list, ...files.filter((old) => old.version && !list.some((file) => file.path === old.path))];
  // The server knows a changed text only as it was sent, and its version must stay that of the first reading.
  files = list.map((file) => changed.get(file.path) ?? file);
  open(shown);
}

/** @param {File[]} list */
export function load(list) {
  changed.clear();
  faults = [];
  merge(list);
}

/** @param {File} file @param {string} text */
export function change(file, text) {
  if (text !== file.text) changed.set(file.path, Object.assign(file, { text, changed: true }));
  open(shown);
}

/** @param {string} path @param {number} line */
export function open(path, line = 0) {
  shown = path;
  const file = current();
  if (!file) return;
  if (field.value !== file.text) field.value = file.text;
  const tabs = files.map((f) => `${base(f.path)}${f.changed || f.unsaved ? " •" : f.version ? "" : " (new)"}`);
  if (tabs.length !== $("files").children.length) $("files").replaceChildren(...tabs.map(() => html("button")));
  $("files").querySelectorAll("button").forEach((tab, i) => {
    write(tab, tabs[i]);
    press(tab, files[i] === file);
    tab.title = files[i].path;
    tab.onclick = () => (open(files[i].path), field.focus());
  });
  if (file.path !== last) {
    last = file.path;
    $("files").querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    field.setSelectionRange(0, 0);
    field.scrollTo(0, 0);
    field.dispatchEvent(new Event("file"));
  }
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
    scrollTo(file.path, line);
  }
  $("gutter").scrollTop = field.scrollTop;
}

/** Brings a line into view, if its file is open. @param {string} path @param {number} line */
export function scrollTo(path, line) {
  if (current().path === path) field.scrollTop = (line - 4) * parseFloat(getComputedStyle(field).lineHeight);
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
