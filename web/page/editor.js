// Edits a draft of the topology. The stream is touched only by Apply and Save.

import { get, post } from "./api.js";
import { frame } from "./controls.js";
import { $, button, html, notice, write } from "./dom.js";
import { change, current, edits, files, load, merge, open, report, scrollTo } from "./files.js";
import { draw, focusGraph, select } from "./graph.js";
import { heading } from "./inspector.js";
import { edgeKey } from "./meters.js";
import { openPalette, summary } from "./palette.js";

/** @import {Block, BlockType, Edge, Layout, Param} from "./api.js" */

/** @type {BlockType[]} */
let types = [];
/** @type {{path: string, layout: Layout, blocks: Record<string, {params: Record<string, string>, line: number, file?: string}>} | undefined} */
let draft;
let queue = Promise.resolve();
let typingTimer = 0;

/** Runs one step at a time, since each starts from the text of the last. @param {() => Promise<void>} step @param {boolean} go */
const inTurn = (step, go = false) => (queue = queue.then(step).catch((error) => report(error, go)));

/** The topology or composite that is drawn: the one that is open, or else the last. */
const drawn = () => (current()?.kind === "topology" ? current().path : (draft?.path ?? ""));

/** @param {Record<string, string>[]} changes */
async function redraft(changes) {
  const answer = await post("page/draft", { path: drawn(), files: edits(), changes });
  const [before, after] = [files, /** @type {typeof files} */ (answer.files)].map((list) => list.find((file) => file.path === answer.path));
  if (changes.length && before && after) change(before, after.text);
  if (draft?.path !== answer.path) showNothing();
  draft = answer;
  merge(answer.files, answer.partial);
  if (document.body.classList.contains("edit")) {
    write($("graph-title"), answer.path === files[0].path ? "Draft" : `Draft of ${answer.path.replace(/.*[\\/]/, "")}`);
    draw(answer.layout, undefined, { block: showBlock, edge: showEdge, connect: (from, to) => edit({ op: "connect", from, to }) });
  }
}

/** @param {Record<string, string>[]} changes */
const edit = (...changes) => inTurn(() => redraft(changes).then(() => report()));

function showNothing() {
  if (!document.body.classList.contains("edit")) return;
  select("");
  $("inspector").replaceChildren(heading("Draft", "Nothing chosen", "Choose a block or an edge, or add a block. The stream changes only when you apply."));
}

/** @param {string} label @param {Record<string, string>} removal */
const remover = (label, removal) => button(() => edit(removal).then(showNothing).then(focusGraph), { id: "remove", class: "danger" }, label);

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
  const { params: written = {}, line = 1, file } = draft?.blocks[name] ?? {};
  scrollTo(draft?.path ?? "", line);
  /** A composite's are known only from the file. @type {Param[]} */
  const others = Object.keys(written).filter((key) => !type?.params.some((param) => param.name === key))
    .map((key) => ({ name: key, type: "", doc: "", required: false, live: false, needs_edit: false, settable: false, value: null }));
  const fields = [...(type?.params ?? []), ...others].map((param) => {
    const field = html("input", { type: "text", name: param.name, spellcheck: "false", placeholder: param.required ? "required" : (param.default ?? "") });
    field.disabled = Boolean(written[param.name]?.includes("\n"));
    field.value = field.disabled ? "in the text" : (written[param.name] ?? "");
    field.classList.toggle("wide", field.value.length > 18 || /^(list|mapping|path)/.test(param.type));
    field.onchange = () => edit({ op: "set", block: name, param: param.name, value: field.value.trim() });
    const choices = param.choices ?? (param.type === "boolean" ? ["true", "false"] : []);
    if (choices.length) field.setAttribute("list", `choices-${param.name}`);
    return frame(param, field, html("datalist", { id: `choices-${param.name}` }, ...choices.map((value) => html("option", { value }))));
  });
  $("inspector").replaceChildren(heading("Draft block", name, type ? summary(type) : typeName),
    html("div", { class: "actions" }, remover("Remove", { op: "remove", block: name }),
      ...(file ? [button(() => open(file, 1), { id: "open" }, type ? "Open kernel" : "Open composite")] : [])), ...fields);
}

/** @param {BlockType} type */
async function add(type) {
  let name = type.name;
  for (let n = 2; draft && Object.hasOwn(draft.blocks, name); n++) name = `${type.name}${n}`;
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
    await redraft([]); // which finds the files that are in use now
    load(await post("apply", { files: edits(files), save }));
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
// Faults stay as they are: one of them may be what opened the file.
$("text").addEventListener("file", () => draft && drawn() !== draft.path && inTurn(() => redraft([])));
$("text").addEventListener("input", () => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => edit(), 500);
});
