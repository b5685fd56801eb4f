# Where bursts.yaml sends the bursts when cut is empty.
vars: {path: ""}
ports: {inputs: {in: nowhere}}
blocks:
  nowhere: {type: null_sink}
