// The searchable list of block types.

import { $, button, html } from "./dom.js";

/** @import {BlockType} from "./api.js" */

const dialog = /** @type {HTMLDialogElement} */ ($("palette"));
const search = /** @type {HTMLInputElement} */ ($("search"));

/** @param {BlockType} type */
export const summary = (type) => type.doc.split("\n")[0];

/** @param {BlockType[]} types @param {(type: BlockType) => unknown} choose */
export function openPalette(types, choose) {
  const list = () => {
    const text = search.value.trim().toLowerCase();
    /** @param {BlockType} type */
    const rank = (type) => (type.name === text ? 0 : type.name.startsWith(text) ? 1 : type.name.includes(text) ? 2 : 3);
    const found = types.filter((type) => text.split(/\s+/).every((word) => `${type.name} ${type.doc}`.toLowerCase().includes(word)));
    $("types").replaceChildren(...found.sort((a, b) => rank(a) - rank(b)).map((type) => button(() => {
      dialog.close();
      choose(type);
    }, {}, html("b", {}, type.name), html("span", {}, summary(type)))));
  };
  search.value = "";
  search.oninput = list;
  list();
  dialog.showModal();
}

dialog.addEventListener("keydown", (event) => {
  const stops = [search, ...$("types").querySelectorAll("button")];
  const at = stops.findIndex((stop) => stop === document.activeElement);
  if (event.key === "Enter" && at === 0) stops[1]?.click();
  else if (event.key === "ArrowDown") stops[at + 1]?.focus();
  else if (event.key === "ArrowUp") stops[at - 1]?.focus();
  else return;
  event.preventDefault();
});
