"""Rewiring and messages in GNU Radio. peer.go has the protocol, and live.go the method."""
import time
from typing import Any

import numpy as np
import pmt
from gnuradio import blocks, gr, pdu

from serve import serve


class Clock(gr.sync_block):  # type: ignore[misc]
    """Notes the longest time between two calls."""

    def __init__(self) -> None:
        super().__init__("clock", [np.complex64], None)
        self.last, self.longest, self.calls = time.perf_counter(), 0.0, 0

    def work(self, inputs: Any, _: Any) -> int:
        now = time.perf_counter()
        self.last, self.longest, self.calls = now, max(self.longest, now - self.last), self.calls + 1
        return len(inputs[0])


def pauses(q: dict[str, Any]) -> list[float]:
    top, sink, gain = gr.top_block(), Clock(), blocks.multiply_const_cc(1)
    source, pace = blocks.null_source(gr.sizeof_gr_complex), blocks.throttle(gr.sizeof_gr_complex, q["rate"])
    pace.set_max_noutput_items(q["chunk"])
    top.connect(source, pace, gain, sink)
    top.start()
    time.sleep(q["every"])
    found = []
    for i in range(q["count"]):
        old, gain = gain, blocks.multiply_const_cc(i + 2)
        sink.longest = 0.0
        top.lock()
        top.disconnect(pace, old, sink)
        top.connect(pace, gain, sink)
        top.unlock()
        calls = sink.calls
        time.sleep(q["every"])
        while sink.calls == calls:
            time.sleep(0.001)
        found.append(sink.longest)
    top.stop()
    top.wait()
    return found


def messages(q: dict[str, Any]) -> float:
    """Times batches that fit a queue, since a full one drops messages. Queueing them from Python is not timed."""
    batch, key, port = 8000, pmt.intern("key"), pmt.intern("pdus")
    message = pmt.cons(pmt.dict_add(pmt.make_dict(), key, pmt.PMT_T), pmt.make_u8vector(1, 0))
    count, spent = 0, 0.0
    while spent < q["seconds"] / 4:
        top, sink = gr.top_block(), blocks.message_debug()
        relays = [pdu.pdu_filter(key, pmt.PMT_T) for _ in range(q["count"])]
        for sender, receiver in zip(relays, relays[1:]):
            top.msg_connect(sender, "pdus", receiver, "pdus")
        top.msg_connect(relays[-1], "pdus", sink, "store")
        first = relays[0].to_basic_block()
        for _ in range(batch):
            first._post(port, message)
        top.start()
        early, began = sink.num_messages(), time.perf_counter()
        while sink.num_messages() < batch:
            time.sleep(0.0005)
        count, spent = count + batch - early, spent + time.perf_counter() - began
        top.stop()
        top.wait()
    return count / spent


if __name__ == "__main__":
    serve(lambda: f"GNU Radio {gr.version()}", lambda q: pauses(q) if "every" in q else messages(q))
