# The samples for adsb.yaml, as ci16, from an input that has the rate asked for.
vars: {rate: }
ports: {inputs: {in: wide}, outputs: {out: wide}}
blocks:
  wide: {type: convert, to: ci16}
