# Follows a carrier that wanders, and keeps it at 0 Hz. The program puts its own
# blocks in the place of in, out and offsets.
vars:
  rate: 48k
  input: capture.cf32
blocks:
  in:      {type: file_source, path: "${input}", rate: "${rate}"}
  measure: {type: probe, measure: frequency, items: "${rate / 10}"}
  negate:  {type: message_map, expr: -x}
  mixer:   {type: mixer, frequency: 0}
  volume:  {type: multiply_const, value: 1}
  out:     {type: file_sink, path: centred.cf32}
  offsets: {type: message_print, prefix: "offset: "}
connect:
  - in -> mixer -> volume -> out
  - in -> measure -> negate -> mixer.frequency
  - measure -> offsets
