// Edits a draft of the topology. The stream is touched only by Apply and Save.

import { get, post } from "./api.js";
import { frame } from "./controls.js";
import { $, button, html, notice } from "./dom.js";
import { change, files, load, open, report } from "./files.js";
import { draw, select } from "./graph.js";
import { heading } from "./inspector.js";
import { edgeKey } from "./meters.js";
import { openPalette, summary } from "./palette.js";

/** @import {Block, BlockType, Edge, Layout, Param} from "./api.js" */

/** @type {BlockType[]} */
let types = [];
/** @type {{layout: Layout, params: Record<string, Record<string, string>>} | undefined} */
let draft;
let queue = Promise.resolve();
let typingTimer = 0;

/** Runs one step at a time, since each starts from the text of the last. @param {() => Promise<void>} step @param {boolean} go */
const inTurn = (step, go = false) => (queue = queue.then(step).catch((error) => report(error, go)));

/** @param {Record<string, string>[]} changes */
const edit = (...changes) => inTurn(async () => {
  const answer = await post("edit", { text: files[0].text, changes });
  draft = answer;
  if (changes.length) change(files[0], answer.text);
  report();
  if (document.body.classList.contains("edit")) {
    draw(answer.layout, undefined, { block: showBlock, edge: showEdge, connect: (from, to) => edit({ op: "connect", from, to }) });
  }
});

function showNothing() {
  $("inspector").replaceChildren(heading("Draft", "Nothing chosen", "Choose a block or an edge, or add a block. The stream changes only when you apply."));
}

/** @param {string} label @param {Record<string, string>} removal */
const remover = (label, removal) => button(() => edit(removal).then(showNothing), { id: "remove", class: "danger" }, label);

/** @param {Edge} edge */
function showEdge(edge) {
  select(edgeKey(edge));
  $("inspector").replaceChildren(heading("Draft edge", `${edge.from} → ${edge.to}`, ""),
    html("div", {}, remover("Disconnect", { op: "disconnect", from: edge.from, to: edge.to })));
}

/** @param {Block} block */
function showBlock({ name, type: typeName }) {
  select(name, true);
  const type = types.find((t) => t.name === typeName.toLowerCase());
  const written = draft?.params[name] ?? {};
  const kernel = files.find((file) => file.blocks?.includes(name));
  /** A composite's are known only from the file. @type {Param[]} */
  const others = Object.keys(written).filter((key) => !type?.params.some((param) => param.name === key))
    .map((key) => ({ name: key, type: "", doc: "", required: false, live: false, settable: false, value: null }));
  const fields = [...(type?.params ?? []), ...others].map((param) => {
    const field = html("input", { type: "text", name: param.name, spellcheck: "false", placeholder: param.required ? "required" : (param.default ?? "") });
    field.disabled = Boolean(written[param.name]?.includes("\n"));
    field.value = field.disabled ? "in the text" : (written[param.name] ?? "");
    field.onchange = () => edit({ op: "set", block: name, param: param.name, value: field.value.trim() });
    return frame(param, field);
  });
  $("inspector").replaceChildren(heading("Draft block", name, type ? summary(type) : typeName),
    html("div", { class: "actions" }, remover("Remove", { op: "remove", block: name }),
      ...(kernel ? [button(() => open(kernel.path, 1), {}, "Open kernel")] : [])), ...fields);
}

/** @param {BlockType} type */
async function add(type) {
  let name = type.name;
  for (let n = 2; draft && Object.hasOwn(draft.params, name); n++) name = `${type.name}${n}`;
  await edit({ op: "add", block: name, type: type.name });
  const block = draft?.layout.blocks.find((b) => b.name === name);
  if (!block) return;
  showBlock(block);
  $("inspector").querySelector("input")?.focus();
}

/** @param {boolean} save */
function apply(save) {
  if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur(); // its change comes first
  clearTimeout(typingTimer);
  return inTurn(async () => {
    const edited = files.filter((file) => file.changed).map(({ path, text, version }) => ({ path, text, version }));
    load(await post("apply", { files: edited, save }));
    void edit();
  }, true);
}

/** Shows the draft. @param {boolean} afresh drops what has not been applied */
export async function startEditing(afresh = false) {
  try {
    if (!types.length) types = await get("types");
    if (afresh || !files.some((file) => file.changed)) load(await get("files"));
    showNothing();
    await edit();
  } catch (error) {
    notice(error);
  }
}

$("add").onclick = () => openPalette(types, add);
$("apply").onclick = () => apply(false);
$("save").onclick = () => apply(true);
$("revert").onclick = () => startEditing(true);
$("text").addEventListener("input", () => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => edit(), 500);
});
