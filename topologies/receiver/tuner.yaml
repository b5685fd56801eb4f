# The front end of a receiver: IQ samples of any type and rate from a file or a
# pipe, with one station moved to the centre, as cf32 at output_rate.
vars:
  input:
  format:          # auto: as the file tells, or cu8 on standard input
  rate:            # 0: as the file tells, or rtl_sdr's 2.048M on standard input
  offset:          # of the station from the centre
  output_rate:
  width:           # of the band that must pass unharmed

ports:
  outputs: {out: resample}

blocks:
  in:
    type: file_source
    path: ${input}
    format: "${input == '-' && format == 'auto' ? 'cu8' : format}"
    rate: "${input == '-' && rate == 0 ? 2.048M : rate}"
  float: {type: convert, to: cf32}
  tune: {type: mixer, frequency: "${0 - offset}"}
  resample: {type: resample, rate: "${output_rate}", bandwidth: "${width / output_rate}"}

connect:
  - in -> float -> tune -> resample
