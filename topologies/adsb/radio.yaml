# The samples for adsb.yaml, as ci16, from a radio that may have rounded its rate.
vars: {rate: }
ports: {inputs: {in: float}, outputs: {out: wide}}
blocks:
  float: {type: convert, to: cf32}
  # A short filter keeps the pulses sharp.
  resample: {type: resample, rate: "${rate}", passband: 0.95, attenuation: 21, arbitrary: true}
  wide: {type: convert, to: ci16}
connect:
  - float -> resample -> wide
