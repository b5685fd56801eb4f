# y = gain * x^2 + offset
vars: {gain: , offset: 0}
ports:
  inputs: {in: [times.a, times.b], tune: scale.value}
  outputs: {out: shift}
blocks:
  times: {type: multiply}
  scale: {type: multiply_const, value: "${gain}"}
  shift: {type: shift.json, by: "${offset}"}
connect: times -> scale -> shift
