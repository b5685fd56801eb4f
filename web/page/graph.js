// Draws a layout from the server, for the running plan or for a draft.

import { $, blockOf, si, svg, write } from "./dom.js";
import { edgeKey } from "./meters.js";

/** @import {Block, Box, Edge, EdgePlan, Layout, Plan} from "./api.js" */
/** @import {Reading} from "./meters.js" */
/** @typedef {{block(block: Block): void, edge(edge: Edge): void, connect?(from: string, to: string): void}} Actions */

/** @type {Map<string, {element: SVGElement, show(reading: Reading): void}>} */
const parts = new Map();
let size = { width: 1, height: 1 };
let zoom = 0; // 0 follows the pane's width
let selected = "";

/** @param {Box} box */
const corner = (box) => ({ x: box.x - box.width / 2, y: box.y - box.height / 2, width: box.width, height: box.height });

/** @param {string} text @param {number} most */
const shorten = (text, most) => (text.length > most ? `…${text.slice(1 - most)}` : text);

/** @param {SVGElement} element @param {string} label @param {() => void} action */
function activate(element, label, action) {
  element.tabIndex = 0;
  element.role = "button";
  element.ariaLabel = label;
  element.prepend(svg("title", {}, label));
  element.onclick = action;
  element.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    action();
  };
}

/** @param {Block} block @param {"inputs" | "outputs"} side @param {string} port */
function place(block, side, port) {
  const share = (Math.max(0, block[side].indexOf(port)) + 1) / (block[side].length + 1);
  return [block.x + block.width * (share - 0.5), block.y + (side === "inputs" ? -block.height : block.height) / 2];
}

/** @param {Block} block @param {string | undefined} device @param {Actions} actions */
function drawBlock(block, device, actions) {
  const { x, y, width, height } = corner(block);
  const percent = svg("text", { class: "percent", x: x + width - 9, y: y + 19, "text-anchor": "end" });
  const bar = svg("rect", { class: "load", x: x + 5, y: y + height - 3.5, width: 0, height: 2, rx: 1 });
  const element = svg("g", { class: device && device !== "host" ? "block device" : "block" },
    svg("rect", { class: "body", x, y, width, height, rx: 6 }),
    svg("text", { class: "name", x: x + 10, y: y + 19 }, shorten(block.name, 15)),
    svg("text", { x: x + 10, y: y + 34 }, shorten(block.type, 22)), percent, bar);
  activate(element, `Block ${block.name}${device ? ` on ${device}` : ""}`, () => actions.block(block));
  parts.set(block.name, { element, show({ load, slowest, paces }) {
    write(percent, paces ? "paces" : load === undefined ? "" : `${Math.round(100 * load)}%`);
    bar.setAttribute("width", String((load ?? 0) * (width - 10)));
    element.classList.toggle("slowest", Boolean(slowest));
  } });
  return element;
}

/** @param {Edge} edge @param {Map<string, Block>} blocks @param {EdgePlan | undefined} plan @param {Actions} actions */
function drawEdge(edge, blocks, plan, actions) {
  /** @param {string} end @param {"inputs" | "outputs"} side */
  const at = (end, side) => place(/** @type {Block} */ (blocks.get(blockOf(end))), side, end.split(".")[1] ?? "");
  const points = [at(edge.from, "outputs"), ...edge.points.slice(1, -1), at(edge.to, "inputs")];
  const d = points.map(([x, y], i) => {
    if (i === 0) return `M${x},${y}`;
    const [lastX, lastY] = points[i - 1];
    return `C${lastX},${(lastY + y) / 2} ${x},${(lastY + y) / 2} ${x},${y}`;
  }).join("");
  const kind = edge.message ? "message" : plan?.transfers?.length ? "transfer" : plan?.memory === "device" ? "device" : "";
  const element = svg("g", { class: `edge ${kind}` }, svg("path", { d }), svg("path", { d, class: "reach" }));
  const text = svg("text", { x: edge.x, y: edge.y + 3.6, "text-anchor": "middle" });
  const fill = svg("rect", { ...corner(edge), class: "fill", width: 0, rx: 9 });
  if (plan) element.append(svg("rect", { ...corner(edge), class: "tag", rx: 9 }), fill, text);
  const arrows = (plan?.transfers ?? []).map((transfer) => ({ upload: "↑ ", download: "↓ " })[transfer] ?? "⇅ ").join("");
  activate(element, `Edge ${edge.from} to ${edge.to}${plan ? `, in ${plan.memory} memory` : ""}`, () => actions.edge(edge));
  parts.set(edgeKey(edge), { element, show(reading) {
    write(text, `${arrows}${plan?.type} · ${si(reading.rate ?? 0, "S/s", 2)}`);
    fill.setAttribute("width", String((reading.fill ?? 0) * edge.width));
  } });
  return element;
}

/** @param {Block[]} blocks @param {Actions["connect"]} connect */
function drawPorts(blocks, connect) {
  /** @type {{end: string, element: SVGElement} | undefined} */
  let start;
  return blocks.flatMap((block) => /** @type {const} */ (["inputs", "outputs"]).flatMap((side) => block[side].map((port) => {
    const [cx, cy] = place(block, side, port);
    const element = svg("circle", { class: "port", cx, cy, r: connect ? 5.5 : 2.5 });
    const end = port && block[side].length > 1 ? `${block.name}.${port}` : block.name;
    if (connect) {
      activate(element, `${side === "inputs" ? "Input" : "Output"} ${end}`, () => {
        start?.element.classList.remove("selected");
        if (side === "inputs" && start) connect(start.end, end);
        start = side === "outputs" ? { end, element } : undefined;
        start?.element.classList.add("selected");
      });
    }
    return element;
  })));
}

/** @param {Layout} layout @param {Plan | undefined} plan @param {Actions} actions */
export function draw(layout, plan, actions) {
  const blocks = new Map(layout.blocks.map((block) => [block.name, block]));
  const devices = new Map(plan?.blocks.map((block) => [block.name, block.device]));
  const edges = new Map(plan?.edges?.map((edge) => [edgeKey(edge), edge]));
  const focused = document.activeElement?.closest("#canvas [role=button]")?.ariaLabel;
  parts.clear();
  size = layout;
  const picture = svg("svg", { viewBox: `0 0 ${layout.width} ${layout.height}` },
    ...layout.groups.map((box) => svg("rect", { ...corner(box), class: "fused", rx: 10 })),
    ...layout.edges.map((edge) => drawEdge(edge, blocks, edges.get(edgeKey(edge)), actions)),
    ...layout.blocks.map((block) => drawBlock(block, devices.get(block.name), actions)),
    ...drawPorts(layout.blocks, actions.connect));
  const { scrollLeft, scrollTop } = $("canvas");
  $("canvas").replaceChildren(picture);
  resize();
  $("canvas").scrollTo(scrollLeft, scrollTop);
  select(selected);
  for (const element of picture.querySelectorAll("g, circle")) {
    if (focused && element.ariaLabel === focused && element instanceof SVGElement) element.focus();
  }
}

/** @param {Map<string, Reading>} readings */
export function show(readings) {
  for (const [key, part] of parts) part.show(readings.get(key) ?? {});
}

/** @param {string} key a block's name or an edge's key @param {boolean} reveal */
export function select(key, reveal = false) {
  parts.get(selected)?.element.classList.remove("selected");
  parts.get((selected = key))?.element.classList.add("selected");
  if (reveal) parts.get(key)?.element.scrollIntoView({ block: "nearest", inline: "center" });
}

const scale = () => zoom || Math.max(0.75, Math.min(1, ($("canvas").offsetWidth - 12) / size.width, Math.max(0.88, $("canvas").offsetHeight / size.height)));

function resize() {
  $("canvas").firstElementChild?.setAttribute("width", String(size.width * scale()));
  $("canvas").firstElementChild?.setAttribute("height", String(size.height * scale()));
}

/** @param {number} to */
function zoomTo(to) {
  zoom = Math.max(0.05, Math.min(2, to));
  resize();
}

$("zoom-in").onclick = () => zoomTo(scale() * 1.25);
$("zoom-out").onclick = () => zoomTo(scale() / 1.25);
$("zoom-fit").onclick = () => zoomTo(Math.min(1.1, $("canvas").clientWidth / size.width, $("canvas").clientHeight / size.height));
addEventListener("resize", resize);
