// Plays an output.

import { pieces, request } from "./api.js";
import { $, notice, press } from "./dom.js";

/** @import {EdgePlan} from "./api.js" */

// Seconds of sound that are queued after a gap, and at most.
const [cushion, longest] = [0.2, 1];

let output = "";
/** @type {AbortController | undefined} */
let playing;

/** @param {EdgePlan} edge */
export function offer(edge) {
  if (edge.from !== output) playing?.abort();
  output = edge.from;
  const rate = edge.rate ?? 0;
  $("listen").toggleAttribute("disabled", !/^[fiu]\d+(\[2\])?$/.test(edge.type) || rate < 3e3 || rate > 384e3);
}

/** @param {AbortSignal} signal */
async function play(signal) {
  const response = await request("audio", { output }, { signal });
  const [sampleRate, channels] = ["Flowrun-Rate", "Flowrun-Channels"].map((name) => Number(response.headers.get(name)));
  const context = new AudioContext({ sampleRate });
  let [rest, next] = [new Uint8Array(), 0];
  try {
    for await (const piece of pieces(response)) {
      const bytes = new Uint8Array(rest.length + piece.length);
      bytes.set(rest);
      bytes.set(piece, rest.length);
      const items = Math.floor(bytes.length / (4 * channels));
      rest = bytes.slice(4 * channels * items);
      if (items === 0 || next / context.sampleRate > context.currentTime + longest) continue;
      const samples = new Float32Array(bytes.buffer, 0, items * channels);
      const buffer = context.createBuffer(channels, items, context.sampleRate);
      for (let c = 0; c < channels; c++) buffer.copyToChannel(samples.filter((_, i) => i % channels === c), c);
      // Times are counted in whole items, so that pieces join without a click.
      if (next / context.sampleRate <= context.currentTime) next = Math.ceil((context.currentTime + cushion) * context.sampleRate);
      const source = new AudioBufferSourceNode(context, { buffer });
      source.connect(context.destination);
      source.start(next / context.sampleRate);
      next += items;
    }
  } finally {
    await context.close();
  }
}

$("listen").onclick = async () => {
  if (playing) return playing.abort();
  const { signal } = (playing = new AbortController());
  press($("listen"), true);
  await play(signal).catch((error) => signal.aborted || notice(error));
  press($("listen"), false);
  playing = undefined;
};
