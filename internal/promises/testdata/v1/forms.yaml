# Each written form of a value, a variable, an expression and a chain.
version: 1
vars:
  late: ${early * 2}
  early: 1.5k
  given:
  overridden: 1
  list: [1, 2, 3]
  design: {lowpass: 1k, transition: 500}
  name: tone
  shared: &shared {type: add_const, value: 7}
blocks:
  in: {type: signal_source, wave: "${name}", format: cf32, rate: 2.4 MHz, frequency: -10k}

  plain:      {type: add_const, value: 2400000}
  exponent:   {type: add_const, value: 2.4e6}
  grouped:    {type: add_const, value: 2_400_000}
  prefixed:   {type: add_const, value: 2.4M}
  unit:       {type: add_const, value: 2.4 MS/s}
  giga:       {type: add_const, value: 1.09G}
  binary:     {type: add_const, value: 64Ki}
  hex:        {type: add_const, value: 0xff}
  decibels:   {type: add_const, value: -3 dB}
  complex:    {type: add_const, value: [0.5, -2k]}
  alias:      *shared
  merged:     {<<: *shared, value: 8}
  variable:   {type: add_const, value: "${late}"}
  set:        {type: add_const, value: "${given + overridden}"}
  operators:  {type: add_const, value: "${(7 % 4 + 2 ** 3 - 1) * 3 / 4}"}
  choice:     {type: add_const, value: "${early > 1k && !(early == 2) || false ? list[1] : 0}"}
  member:     {type: add_const, value: "${design.lowpass + len(list)}"}
  rounding:   {type: add_const, value: "${abs(-1) + ceil(9.1) + floor(100.9) + round(999.6) + min(10k, 20k) + max(1, 100k)}"}
  functions:  {type: add_const, value: "${mod(7, 4) + sqrt(100) + exp(0) + log(1) + log2(1024) + log10(100)}"}
  angles:     {type: add_const, value: "${sin(pi / 2) + cos(0) + tan(0) + atan2(1, 0) / pi}"}
  named:      {type: add_const, value: "${named_rate('air_2400k.cu8')}"}
  quoted:
    type: "add_const"
    value: '3'
  spaced name: {type: copy, device: cpu}

  micro:   {type: deemphasis, tau: 75us}
  milli:   {type: agc, attack: 50 ms, decay: 1m30s}
  seconds: {type: squelch, threshold: -40, tau: 0.25}
  whole:   {type: fir, taps: "${list}"}
  built:   {type: fir, taps: "${[early, 2]}"}
  mapping: {type: fir, taps: "${design}", decimate: 2}
  turned:  {type: fir, taps: [1, [0, 1]]}
  words:   {type: fft, size: 4, shift: yes, inverse: off}
  others:  {type: fft, shift: no, inverse: on}

  soapy:  {type: convert, to: cs8}
  soapy2: {type: convert, to: cs16}
  uhd:    {type: convert, to: fc32}
  uhd2:   {type: convert, to: sc16}
  sigmf:  {type: convert, to: cf32_le}
  frames: {type: signal_source, format: "f32[1024]"}
  text:   {type: print, path: "-", header: "${name}-${overridden} costs $${5}"}
  home:   {type: print, path: ~/never-written.txt}
  beside: {type: file_source, path: four.cu8, repeat: true}
  far:    {type: null_sink, node: roof}
  end:    {type: null_sink}
connect:
  - in -> plain -> exponent -> grouped -> prefixed -> unit -> giga -> binary -> hex -> decibels -> complex
  - complex.out -> alias.in -> merged->variable -> set -> operators -> choice -> member -> rounding
  - >-
    rounding -> functions -> angles -> named -> quoted -> spaced name
    -> micro -> milli -> seconds -> whole -> built -> mapping -> turned -> words -> others -> end
  - in -> soapy -> soapy2 -> uhd -> uhd2 -> sigmf -> text
  - frames -> home
  - "beside -> far"
