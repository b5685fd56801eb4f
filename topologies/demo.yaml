# Three tones are buried in noise, and two OpenCL kernels find them again.
#
#   flowrun topologies/demo.yaml
#   flowrun topologies/demo.yaml --set tone=-123.4k
#   flowrun plan topologies/demo.yaml       # where each block runs, and why

# Variables are defaults, which --set overrides. ${name} uses one.
vars:
  tone: 100k
  noise: 0.5
  output: "-"   # standard output

# Each block has a name of your choice, a type and that type's parameters.
# `flowrun blocks` lists the types, and `flowrun blocks TYPE` the parameters.
blocks:
  # Numbers may be written 1000000, 1e6, 1M or 1 MHz. Item type and rate flow
  # downstream, so only the sources state them.
  strong: {type: signal_source, wave: tone, format: cf32, rate: 1M, frequency: -250k, amplitude: 1}
  middle: {type: signal_source, wave: tone, format: cf32, rate: 1M, frequency: "${tone}", amplitude: 0.5}
  weak:   {type: signal_source, wave: tone, format: cf32, rate: 1M, frequency: 333.3k, amplitude: 0.2}
  hiss:   {type: signal_source, wave: noise, format: cf32, rate: 1M, amplitude: "${noise}"}
  two:    {type: add}
  three:  {type: add}
  signal: {type: add}

  # The sources are endless. The run ends when head has passed its items on.
  first: {type: head, items: 32000}

  # A kernel is a plain .cl file, found relative to this one. Its pointer
  # arguments are its ports. One step of this one reads 32 frames of 1,000
  # items, and writes 1,000 bins with a work-item for each.
  spectrum:
    type: opencl_kernel
    source: demo/spectrum.cl
    defines: {BINS: 1000, FRAMES: 32}
    consume: 32000
    produce: 1000
    work_items: 1000

  # The bins go from kernel to kernel without leaving the device. The kernel's
  # other arguments are set by name.
  peaks:
    type: opencl_kernel
    source: demo/peaks.cl
    defines: {BINS: 1000, PEAKS: 3}
    args: {span_khz: 1000}
    consume: 1000
    produce: 3

  table:
    type: print
    path: "${output}"
    decimals: 1
    header: "Sent in noise: -250k at amplitude 1, ${tone} at 0.5 and 333.3k at 0.2. Found:\nkHz\tamplitude"

# An arrow is an edge. Name the port where a block has several.
connect:
  - strong -> two.a -> three.a -> signal.a -> first -> spectrum -> peaks -> table
  - middle -> two.b
  - weak -> three.b
  - hiss -> signal.b
