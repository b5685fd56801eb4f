# The keys of opencl_kernel that kernels.yaml leaves out, to be planned and never built.
blocks:
  in: {type: signal_source, format: f32}
  groups:
    type: opencl_kernel
    code: |
      typedef struct { float low; int count; } limits;
      kernel void first(global const float *in, global float *out, global uint *kept, local float *tile,
                        limits range, image1d_t table, sampler_t smooth);
      kernel void second(global float *out);
    binary: four.cu8
    kernel: first
    then: [second]
    args:
      tile: {local: 64}
      range: {low: 0.5, count: 3}
      table: [0, 0.5, 1]
      smooth: {filter: linear, addressing: repeat, normalized: true}
    counts: kept
    consume: 64
    produce: 64
    work_items: [8, 8]
    local_size: [4, 2]
    tail: drop
  end: {type: null_sink}
connect: in -> groups -> end
