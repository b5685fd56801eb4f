# Sources and sinks, to be planned and never opened.
blocks:
  file:     {type: file_source, path: four.cu8, format: cu8, rate: 1M, frequency: 100M, repeat: false, swap_iq: true}
  file_out: {type: file_sink, path: never-written.bin, container: wav}
  dongle:   {type: rtl_tcp_source, address: "127.0.0.1:1234", rate: 2.4M, frequency: 100.1M, gain: 30, ppm: -5, bias_tee: true, buffer: 1M}
  udp_out:  {type: udp_sink, address: ":2001", payload: 1024, sequence: true, send_eof: true}
  udp:      {type: udp_source, address: "127.0.0.1:2002", format: ci16, rate: 1M, frequency: 1G, sequence: true, buffer: 1M}
  tcp_out:  {type: tcp_sink, address: "[::1]:2003", listen: true}
  tcp:      {type: tcp_source, address: 2004, listen: true, format: cf32, rate: 1M, frequency: 1G, drop: true, buffer: 1M}
  zmq_out:  {type: zmq_sink, address: "tcp://127.0.0.1:2005", pattern: pub, listen: false, topic: iq, tags: true}
  zmq:      {type: zmq_source, address: ":2006", pattern: sub, listen: true, topic: iq, tags: true, format: f32, rate: 48k, frequency: 1G, buffer: 1M}
  speaker:  {type: audio_sink, card: "null", buffer_time: 100ms}
  receive:
    {type: soapy_source, args: driver=none, format: cf32, rate: 1M, frequency: 100M, gain: auto, channel: 0,
     antenna: RX, bandwidth: 800k, settings: {biastee: true}, buffer: 1M}
  transmit:
    {type: soapy_sink, args: driver=none, rate: 1M, frequency: 433.92M, gain: 10, channel: 0,
     antenna: TX, bandwidth: 800k, settings: {amp: false}}
  either:     {type: source, path: four.cu8, format: "", rate: 0, default_format: cu8, default_rate: 2.4M, default_frequency: 1090M}
  either_out: {type: sink, path: "zmq://:2007?pattern=pub&tags=true"}
  socket:     {type: source, path: "tcp://:2008?listen=true", format: f32, rate: 48k}
  socket_out: {type: sink, path: "audio:null"}
connect:
  - file -> file_out
  - dongle -> udp_out
  - udp -> tcp_out
  - tcp -> zmq_out
  - zmq -> speaker
  - receive -> transmit
  - either -> either_out
  - socket -> socket_out
