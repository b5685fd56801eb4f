# AX.25 packet radio and APRS, one line a frame.
#
#   flowrun topologies/ax25.yaml --set input=pass.wav --set baud=9600
#   rtl_sdr -f 144.8e6 - | flowrun topologies/ax25.yaml
vars:
  input: "-"       # a file, - or a radio: IQ or demodulated audio, at any rate
  output: "-"
  baud: 0          # 1200 or 9600; 0 listens at both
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
  decode: {type: ax25, baud: "${baud}"}
  out: {type: sink, path: "${output}"}

connect:
  - audio -> decode -> out
