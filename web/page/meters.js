// Rates and loads, from the growth of the counters.

import { blockOf } from "./dom.js";

/** @import {Stats} from "./api.js" */

/** @typedef {{rate?: number, load?: number, fill?: number, slowest?: boolean, paces?: boolean, counters?: Record<string, number>}} Reading */

/** @param {{from: string, to: string}} edge */
export const edgeKey = (edge) => `${edge.from} -> ${edge.to}`;

/** Whether the task that sets the pace is a radio or a throttle, whose time is spent waiting. @param {Stats} stats */
export const paced = (stats) => Boolean(stats.profile?.remedy.startsWith("it paces the stream"));

/** @type {Stats[]} */
const recent = [];

/** Gives a reading for each block's name and each edge's key. @param {Stats} now */
export function measure(now) {
  recent.push(now);
  if (recent.length > 7) recent.shift();
  const then = recent.length > 1 ? recent[0] : undefined;
  const seconds = now.seconds - (then?.seconds ?? 0);
  /** @param {number} count @param {number} before */
  const growth = (count, before = 0) => (seconds > 0 ? Math.max(0, count - before) / seconds : 0);

  /** @type {Map<string, Reading>} */
  const readings = new Map();
  for (const [name, block] of Object.entries(now.blocks)) {
    const old = then?.blocks[name];
    const rate = block.items_out ? growth(block.items_out, old?.items_out) : growth(block.items_in, old?.items_in);
    readings.set(name, { rate, counters: block.counters });
  }
  const items = new Map(then?.edges?.map((edge) => [edgeKey(edge), edge.items]));
  for (const edge of now.edges ?? []) {
    readings.set(edgeKey(edge), { rate: growth(edge.items, items.get(edgeKey(edge))), fill: edge.fill ?? 0 });
  }
  const streaming = new Set(now.edges?.flatMap(({ from, to }) => [blockOf(from), blockOf(to)]));
  const busy = new Map(then?.profile?.tasks.map((task) => [task.name, task.busy]));
  for (const task of now.profile?.tasks ?? []) {
    const [load, slowest] = [Math.min(1, growth(task.busy, busy.get(task.name))), task.name === now.profile?.bottleneck];
    // A block with no stream spends its calls waiting for messages or for its time.
    for (const name of task.blocks?.filter((block) => streaming.has(block)) ?? []) Object.assign(readings.get(name) ?? {}, slowest && paced(now) ? { paces: true } : { load, slowest });
  }
  return readings;
}
