# Composites, fan-out, a join, a feedback loop and messages, on 0 1 2 3 4 5.
vars: {out: }
blocks:
  count: {type: signal_source, wave: counter, format: f32, rate: 1k}
  in:    {type: head, items: 6}

  square:  {type: parts/square.yaml, gain: 2, offset: 1, device: cpu}
  less:    {type: subtract}
  squares: {type: print, path: "${out}/squares"}

  sum:  {type: add}
  last: {type: delay, items: 1}
  sums: {type: print, path: "${out}/sums"}

  mean:  {type: probe, measure: mean, items: 2, scale: 10}
  pick:  {type: message_map, expr: x + by, when: x > 10, args: {by: 1}}
  means: {type: message_print, path: "${out}/means"}

  pack:    {type: stream_to_packets, items: 4}
  unpack:  {type: packets_to_stream, format: f32}
  packets: {type: print, path: "${out}/packets"}

  steered: {type: parts/square.yaml, gain: 1}
  tuned:   {type: multiply_const, value: 1}
  end:     {type: null_sink}
connect:
  - count -> in -> square -> less.a -> squares
  - in -> less.b
  - in -> sum.a -> sums
  - sum -> last -> sum.b
  - in -> mean -> pick -> means
  - in -> pack -> unpack -> packets
  - in -> steered -> tuned -> end
  - mean -> steered.tune
  - pick -> tuned.value
