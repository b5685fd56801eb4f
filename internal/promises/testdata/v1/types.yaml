# A half in each item type.
vars: {out: }
blocks:
  in: {type: signal_source, wave: constant, format: f32, amplitude: 0.5}
  one: {type: head, items: 1}
  f32: {type: convert, to: f32}
  f32_out: {type: print, path: "${out}/f32"}
  f64: {type: convert, to: f64}
  f64_out: {type: print, path: "${out}/f64"}
  i8: {type: convert, to: i8}
  i8_out: {type: print, path: "${out}/i8"}
  u8: {type: convert, to: u8}
  u8_out: {type: print, path: "${out}/u8"}
  i16: {type: convert, to: i16}
  i16_out: {type: print, path: "${out}/i16"}
  u16: {type: convert, to: u16}
  u16_out: {type: print, path: "${out}/u16"}
  i32: {type: convert, to: i32}
  i32_out: {type: print, path: "${out}/i32"}
  u32: {type: convert, to: u32}
  u32_out: {type: print, path: "${out}/u32"}
  i64: {type: convert, to: i64}
  i64_out: {type: print, path: "${out}/i64"}
  u64: {type: convert, to: u64}
  u64_out: {type: print, path: "${out}/u64"}
  cf32: {type: convert, to: cf32}
  cf32_out: {type: print, path: "${out}/cf32"}
  cf64: {type: convert, to: cf64}
  cf64_out: {type: print, path: "${out}/cf64"}
  cu8: {type: convert, to: cu8}
  cu8_out: {type: print, path: "${out}/cu8"}
  ci8: {type: convert, to: ci8}
  ci8_out: {type: print, path: "${out}/ci8"}
  ci16: {type: convert, to: ci16}
  ci16_out: {type: print, path: "${out}/ci16"}
  ci32: {type: convert, to: ci32}
  ci32_out: {type: print, path: "${out}/ci32"}
connect:
  - in -> one
  - one -> f32 -> f32_out
  - one -> f64 -> f64_out
  - one -> i8 -> i8_out
  - one -> u8 -> u8_out
  - one -> i16 -> i16_out
  - one -> u16 -> u16_out
  - one -> i32 -> i32_out
  - one -> u32 -> u32_out
  - one -> i64 -> i64_out
  - one -> u64 -> u64_out
  - one -> cf32 -> cf32_out
  - one -> cf64 -> cf64_out
  - one -> cu8 -> cu8_out
  - one -> ci8 -> ci8_out
  - one -> ci16 -> ci16_out
  - one -> ci32 -> ci32_out
