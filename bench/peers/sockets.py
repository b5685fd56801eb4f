"""GNU Radio's ZeroMQ PUSH sink and PULL source, over TCP on loopback."""
import time
from typing import Any

import numpy as np
from gnuradio import blocks, gr, zeromq

from serve import serve

ITEM = gr.sizeof_gr_complex
MESSAGES = 64  # queued at each end


def rate(buffer: int, seconds: float) -> float:
    """A message is up to half a buffer, which is GNU Radio's own where it is 0."""
    near, far = gr.top_block(), gr.top_block()
    source = blocks.vector_source_c(np.ones(1 << 16, np.complex64), True)
    push = zeromq.push_sink(ITEM, 1, "tcp://127.0.0.1:0", 100, True, MESSAGES)
    pull = zeromq.pull_source(ITEM, 1, push.last_endpoint(), 100, True, MESSAGES)
    sink = blocks.null_sink(ITEM)
    if buffer:
        source.set_min_output_buffer(buffer)
        pull.set_min_output_buffer(buffer)
    near.connect(source, push)
    far.connect(pull, sink)
    far.start()
    near.start()
    while not sink.nitems_read(0):
        time.sleep(0.001)
    time.sleep(seconds / 4)
    first, began = sink.nitems_read(0), time.perf_counter()
    time.sleep(seconds)
    last, ended = sink.nitems_read(0), time.perf_counter()
    for top in near, far:
        top.stop()
        top.wait()
    return (last - first) / (ended - began)


def answer(q: dict[str, Any]) -> Any:
    return rate(int(q["way"]), q["seconds"]) if q["way"] else ["0", "65536"]


if __name__ == "__main__":
    serve(lambda: f"GNU Radio {gr.version()} ZeroMQ", answer)
