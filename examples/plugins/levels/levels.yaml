# Prints where a tone's envelope rises. From the repository's root:
#   go build -o bin/plugins/ ./examples/plugins/levels
#   bin/flowrun --plugin-dir bin/plugins examples/plugins/levels/levels.yaml
blocks:
  tone:  {type: signal_source, wave: tone, format: f32, rate: 8k, frequency: 100}
  first: {type: head, items: 320}
  floor: {type: floor_at, level: 0}
  peak:  {type: peak_of, items: 4}
  edges: {type: rising_edges, level: 0.5}
  out:   {type: print}
connect:
  - tone -> first -> floor -> peak -> edges -> out
