# Blocks whose results can be worked out by hand, on x = 0 1 2 3 and z = x + 4i, at 4 items a second.
vars: {out: }
blocks:
  count: {type: signal_source, wave: counter, format: f32, rate: 4}
  four: {type: signal_source, wave: constant, format: f32, rate: 4, amplitude: 4}
  x: {type: head, items: 4}
  z: {type: complex}
  add_const: {type: add_const, value: 1}
  add_const_out: {type: print, path: "${out}/add_const"}
  clamp: {type: clamp, min: 1, max: 2}
  clamp_out: {type: print, path: "${out}/clamp"}
  threshold: {type: threshold, level: 1}
  threshold_out: {type: print, path: "${out}/threshold"}
  copy: {type: copy}
  copy_out: {type: print, path: "${out}/copy"}
  skip: {type: skip, items: 3}
  skip_out: {type: print, path: "${out}/skip"}
  delay: {type: delay, items: 2}
  delay_out: {type: print, path: "${out}/delay"}
  keep_one_in_n: {type: keep_one_in_n, n: 3}
  keep_one_in_n_out: {type: print, path: "${out}/keep_one_in_n"}
  throttle: {type: throttle, rate: 1M}
  throttle_out: {type: print, path: "${out}/throttle"}
  stream_to_vector: {type: stream_to_vector, size: 3, tail: pad}
  stream_to_vector_out: {type: print, path: "${out}/stream_to_vector"}
  fir: {type: fir, taps: [1, 10], decimate: 2}
  fir_out: {type: print, path: "${out}/fir"}
  moving_average: {type: moving_average, length: 2}
  moving_average_out: {type: print, path: "${out}/moving_average"}
  correlator: {type: correlator, pattern: [1, 2]}
  correlator_out: {type: print, path: "${out}/correlator"}
  iir: {type: iir, sections: [[1, 0, 0, 1, -0.5, 0]]}
  iir_out: {type: print, path: "${out}/iir"}
  window: {type: window, size: 4, window: hann}
  window_out: {type: print, path: "${out}/window"}
  fft: {type: fft, size: 4}
  fft_out: {type: print, path: "${out}/fft"}
  mixer: {type: mixer, frequency: 1}
  mixer_out: {type: print, path: "${out}/mixer"}
  am_mod: {type: am_mod, depth: 0.5, carrier: 2}
  am_mod_out: {type: print, path: "${out}/am_mod"}
  fm_mod: {type: fm_mod, deviation: 1}
  fm_mod_out: {type: print, path: "${out}/fm_mod"}
  slicer: {type: slicer, level: 1.5}
  slicer_out: {type: print, path: "${out}/slicer"}
  real: {type: real}
  real_out: {type: print, path: "${out}/real"}
  imag: {type: imag}
  imag_out: {type: print, path: "${out}/imag"}
  conjugate: {type: conjugate}
  conjugate_out: {type: print, path: "${out}/conjugate"}
  power: {type: power}
  power_out: {type: print, path: "${out}/power"}
  magnitude: {type: magnitude}
  magnitude_out: {type: print, path: "${out}/magnitude"}
  phase: {type: phase}
  phase_out: {type: print, path: "${out}/phase"}
  db: {type: db}
  db_out: {type: print, path: "${out}/db"}
  fm_demod: {type: fm_demod, gain: 2}
  fm_demod_out: {type: print, path: "${out}/fm_demod"}
  multiply_const: {type: multiply_const, value: [0, 1]}
  multiply_const_out: {type: print, path: "${out}/multiply_const"}
  spectrum: {type: spectrum, size: 4, window: none}
  spectrum_out: {type: print, path: "${out}/spectrum"}
  add: {type: add}
  add_out: {type: print, path: "${out}/add"}
  subtract: {type: subtract}
  subtract_out: {type: print, path: "${out}/subtract"}
  multiply: {type: multiply}
  multiply_out: {type: print, path: "${out}/multiply"}
  divide: {type: divide}
  divide_out: {type: print, path: "${out}/divide"}
  interleave: {type: interleave, ports: 2}
  interleave_out: {type: print, path: "${out}/interleave"}
  deinterleave: {type: deinterleave, ports: 2}
  select_channel: {type: select_channel, channel: -1}
  select_channel_out: {type: print, path: "${out}/select_channel"}
  vector_to_stream: {type: vector_to_stream}
  vector_to_stream_out: {type: print, path: "${out}/vector_to_stream"}
connect:
  - count -> x -> z.re
  - four -> z.im
  - x -> add_const -> add_const_out
  - x -> clamp -> clamp_out
  - x -> threshold -> threshold_out
  - x -> copy -> copy_out
  - x -> skip -> skip_out
  - x -> delay -> delay_out
  - x -> keep_one_in_n -> keep_one_in_n_out
  - x -> throttle -> throttle_out
  - x -> stream_to_vector -> stream_to_vector_out
  - x -> fir -> fir_out
  - x -> moving_average -> moving_average_out
  - x -> correlator -> correlator_out
  - x -> iir -> iir_out
  - x -> window -> window_out
  - x -> fft -> fft_out
  - x -> mixer -> mixer_out
  - x -> am_mod -> am_mod_out
  - x -> fm_mod -> fm_mod_out
  - x -> slicer -> slicer_out
  - z -> real -> real_out
  - z -> imag -> imag_out
  - z -> conjugate -> conjugate_out
  - z -> power -> power_out
  - z -> magnitude -> magnitude_out
  - z -> phase -> phase_out
  - z -> db -> db_out
  - z -> fm_demod -> fm_demod_out
  - z -> multiply_const -> multiply_const_out
  - z -> spectrum -> spectrum_out
  - x -> add.a -> add_out
  - four -> add.b
  - x -> subtract.a -> subtract_out
  - four -> subtract.b
  - x -> multiply.a -> multiply_out
  - four -> multiply.b
  - x -> divide.a -> divide_out
  - four -> divide.b
  - x -> deinterleave
  - deinterleave.out0 -> interleave.in1
  - deinterleave.out1 -> interleave.in0 -> interleave_out
  - stream_to_vector -> select_channel -> select_channel_out
  - stream_to_vector -> vector_to_stream -> vector_to_stream_out
