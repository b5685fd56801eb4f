# A user's kernels, on 0 1 2 3 4.
vars: {out: }
blocks:
  count: {type: signal_source, wave: counter, format: f32}
  in:    {type: head, items: 5}
  steps:
    type: opencl_kernel
    source: steps.cl
    kernel: pairs
    then: [{kernel: finish, work_items: 2}]
    args: {weights: [1, 10, 100], offset: [0, 0.5]}
    scratch: {between: 2}
    inputs: [in]
    outputs: [out]
    consume: 2
    produce: 2
    work_items: 1
    history: 1
    tail: pad
    defines: {SIGN: -1}
    options: -cl-mad-enable
    include: [lib]
    device: cl-cpu
  stepped: {type: print, path: "${out}/stepped"}
  total:
    type: opencl_kernel
    code: |
      kernel void total(global const float *in, global float *out, global float *sum, uint n_items) {
        for (uint i = 0; i < n_items; i++) out[i] = sum[0] += in[i];
      }
    state: {sum: 1}
    work_items: task
  map:    {type: opencl_map, expr: "x * gain + n", args: {gain: 2}, to: i16}
  mapped: {type: print, path: "${out}/mapped"}
connect:
  - count -> in -> steps -> stepped
  - in -> total -> map -> mapped
