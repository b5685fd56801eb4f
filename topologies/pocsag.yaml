# POCSAG pages, one line each.
#
#   flowrun topologies/pocsag.yaml --set input=pager.wav --set baud=1200
#   rtl_sdr -f 439.9875e6 - | flowrun topologies/pocsag.yaml
vars:
  input: "-"       # a file, - or a radio: IQ or demodulated audio, at any rate
  output: "-"
  baud: 0          # 512, 1200 or 2400; 0 listens at all three
  text: auto       # or alpha, or numeric
  format: auto     # such as cu8 or i16, where the file does not tell; cu8 on standard input
  rate: 0          # where the file does not tell; 2.048M on standard input or a radio
  frequency: 0     # a radio's centre
  gain: auto
  offset: 0        # of the channel from the centre of IQ
  width: 18k
  signal: auto     # or iq, or audio

blocks:
  audio:
    type: receiver/packet.yaml
    input: ${input}
    format: ${format}
    rate: ${rate}
    frequency: ${frequency}
    gain: ${gain}
    offset: ${offset}
    width: ${width}
    signal: ${signal}
  decode: {type: pocsag, baud: "${baud}", text: "${text}"}
  out: {type: sink, path: "${output}"}

connect:
  - audio -> decode -> out
