# AX.25 packet radio and APRS, one line a frame.
#
#   flowrun topologies/ax25.yaml --set input=pass.wav --set baud=9600
#   rtl_sdr -f 144.8e6 -s 240e3 - | flowrun topologies/ax25.yaml --set format=cu8
vars:
  input: "-"       # a file, - or a radio: IQ or demodulated audio, at any rate
  output: "-"
  baud: 0          # 1200 or 9600; 0 listens at both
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
  decode: {type: ax25, baud: "${baud}"}
  out: {type: sink, path: "${output}"}

connect:
  - in -> audio -> decode -> out
