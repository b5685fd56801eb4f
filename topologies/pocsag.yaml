# POCSAG pages, one line each.
#
#   flowrun topologies/pocsag.yaml --set input=pager.wav --set baud=1200
#   rtl_sdr -f 439.9875e6 -s 240e3 - | flowrun topologies/pocsag.yaml --set format=cu8
vars:
  input: "-"       # a file, - or a radio: IQ or demodulated audio, at any rate
  output: "-"
  baud: 0          # 512, 1200 or 2400; 0 listens at all three
  text: auto       # or alpha, or numeric
  format: auto
  rate: 0          # needed where the input does not tell; a radio runs at 240k
  frequency: 0     # a radio's centre
  gain: auto
  offset: 0        # of the channel from the centre of IQ
  width: 18k
  signal: auto     # or iq, or audio

blocks:
  in:
    {type: source, path: "${input}", format: "${format}", rate: "${rate}", frequency: "${frequency}",
     gain: "${gain}", default_rate: 240k}
  audio: {type: packet/audio.yaml, offset: "${offset}", width: "${width}", signal: "${signal}"}
  decode: {type: pocsag, baud: "${baud}", text: "${text}"}
  out: {type: sink, path: "${output}"}

connect:
  - in -> audio -> decode -> out
