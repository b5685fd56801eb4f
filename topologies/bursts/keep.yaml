# Where bursts.yaml sends the bursts when cut names a file.
vars: {path: }
ports: {inputs: {in: file}}
blocks:
  file: {type: sink, path: "${path}"}
