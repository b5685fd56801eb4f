# AM, as broadcast and air-band stations send, to audio at 48 kHz. Its loudness does
# not depend on the station's strength.
#
#   flowrun topologies/am.yaml --set input=recording.wav --set offset=9k --set output=news.wav
#   rtl_sdr -f 118e6 - | flowrun topologies/am.yaml --set offset=100k --set squelch=-40 | aplay
vars:
  input: "-"
  format: auto     # such as cu8 or cs16, where the file does not tell; cu8 on standard input
  rate: 0          # where the file does not tell; 2.048M on standard input
  offset: 0        # of the station from the centre, in hertz
  output: "-"
  volume: 0.8
  audio: 4.5k      # the highest tone; at most 20k
  squelch: -200    # the power in dB below which it is silent

blocks:
  tuner:
    type: receiver/tuner.yaml
    input: ${input}
    format: ${format}
    rate: ${rate}
    offset: ${offset}
    output_rate: 48k
    width: ${2 * audio}
  station: {type: fir, taps: {lowpass: "${audio + 500}", transition: 1k}}
  squelch: {type: squelch, threshold: "${squelch}"}
  demod: {type: am_demod}
  speaker: {type: receiver/speaker.yaml, output: "${output}", volume: "${volume}"}

connect:
  - tuner -> station -> squelch -> demod -> speaker
