# The front end of a receiver: IQ samples of any type and rate from a file, a pipe or
# a radio, with one station moved to the centre, as cf32 at output_rate.
vars:
  input:
  format:          # auto: as the file tells, or cu8 on standard input
  rate:            # 0: as the file tells, or rtl_sdr's 2.048M on standard input or a radio
  frequency:       # of the centre; 0: as the file tells
  gain:            # of a radio
  offset:          # of the station from the centre
  output_rate:
  width:           # of the band that must pass unharmed
  multiple: 0      # with an output_rate of 0: keep the input's rate, to the nearest multiple of this
  passband: ${width / output_rate}
  # Such a radio tells its real rate only once it runs, too late for the output's to follow.
  unasked: ${input startsWith 'soapy:' && (format != 'auto' || input contains 'format=')}

ports:
  outputs: {out: resample}

blocks:
  in:
    type: source
    path: ${input}
    format: ${format}
    rate: ${rate}
    frequency: ${frequency}
    gain: ${gain}
    # A file that does not tell is refused rather than guessed at.
    default_format: "${input == '-' ? 'cu8' : 'auto'}"
    default_rate: "${input == '-' || input startsWith 'soapy:' || input startsWith 'rtl_tcp:' ? 2.048M : 0}"
  float: {type: convert, to: cf32}
  tune: {type: mixer, frequency: "${0 - offset}"}
  resample:
    type: resample
    rate: "${output_rate == 0 && unasked ? multiple * round((rate > 0 ? rate : 2.048M) / multiple) : output_rate}"
    multiple: ${multiple}
    passband: ${passband}
    arbitrary: ${input startsWith 'soapy:'}   # the radio may round any rate that it is set to

connect:
  - in -> float -> tune -> resample
