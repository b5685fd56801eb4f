#!/usr/bin/python3
"""A flowrun plugin in Python: one block, and all of the protocol that it needs.

docs/plugin-protocol.md explains each step. It needs NumPy, grpcio and protobuf.
"""

import mmap
import os
import socket
import struct
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
import numpy as np

sys.path.insert(0, os.path.join(os.path.dirname(os.path.realpath(__file__)), "lib"))
from plugins import plugin_pb2 as pb  # type: ignore[attr-defined]  # noqa: E402

PORTS = [pb.Port(name="in", type="f32"), pb.Port(name="out", type="f32", output=True)]
BLOCK = pb.BlockType(
    name="moving_sum",
    doc="Sums the last few items.\n\ny[n] = gain * (x[n] + ... + x[n - length + 1])",
    works=True,
    ports=PORTS,
    params=[
        pb.Param(name="length", type="integer", default="8", min="1", doc="Items in the sum."),
        pb.Param(name="gain", type="number", default="1", live=True, doc="Linear gain."),
    ],
)


class MovingSum:
    def __init__(self, settings: Any) -> None:
        self.length, self.gain = 8, 1.0
        for s in settings:
            if s.name == "length" and s.value.integer >= 1:
                self.length = s.value.integer
            elif s.name == "gain" and s.value.HasField("number"):
                self.gain = s.value.number
            else:
                raise ValueError(s.name, "a whole number from 1" if s.name == "length" else "a number")

    def process(self, dst: np.ndarray, src: np.ndarray) -> None:
        """src is length - 1 items of history, and then the new ones."""
        dst[:] = np.convolve(src, np.full(self.length, self.gain, np.float32), "valid")


# The call area: see "Calls" in the protocol.
SOCKET_FD, AREA_FD = 3, 4
STATUS, NOTES_SIZE, PORT_TABLE, PORT_SIZE, NOTES = 144, 152, 256, 64, 65536
DONE, FAILED = 0, 3


class Plugin:
    block: MovingSum

    def resolve(self, config: Any, run: bool = False) -> Any:
        try:
            block = MovingSum(config.settings)
        except ValueError as e:
            return pb.Resolved(faults=[pb.Fault(param=e.args[0], message=f"it must be {e.args[1]}")])
        if run:
            self.block = block
        outputs = [pb.Stream(type="f32", frequency=s.frequency) for s in config.inputs]
        return pb.Resolved(ports=PORTS, outputs=outputs, shape=pb.Shape(consume=1, produce=1, history=block.length - 1))

    def open(self, opening: Any) -> Any:
        threading.Thread(target=self.serve_calls, daemon=True).start()
        return pb.Opened(resolved=self.resolve(opening.config, run=True))

    def serve_calls(self) -> None:
        host, area = socket.socket(fileno=SOCKET_FD), mmap.mmap(AREA_FD, 0)
        segments: dict[int, mmap.mmap] = {}

        def items(port: int) -> np.ndarray:
            segment, offset, size = struct.unpack_from("<3Q", area, PORT_TABLE + port * PORT_SIZE)
            return np.frombuffer(segments[segment], np.float32, size // 4, offset)

        while host.recv(1):
            (size,) = struct.unpack_from("<Q", area, NOTES_SIZE)
            call = pb.Call.FromString(area[NOTES:NOTES + size])
            for dropped in call.dropped:
                del segments[dropped]
            for s in call.added:
                (fd,) = socket.recv_fds(host, 1, 1)[1]
                segments[s.id] = mmap.mmap(fd, s.size, access=mmap.ACCESS_WRITE if s.writable else mmap.ACCESS_READ)
                os.close(fd)
            status, notes = DONE, b""
            try:
                self.block.process(items(1), items(0))
            except Exception as e:
                traceback.print_exc()
                status, notes = FAILED, pb.Reply(faults=[pb.Fault(message=repr(e))]).SerializeToString()
            area[NOTES:NOTES + len(notes)] = notes
            struct.pack_into("<2Q", area, STATUS, status, len(notes))
            host.send(b"\0")


def method(question: Any, answer: Any) -> Any:
    return grpc.unary_unary_rpc_method_handler(
        lambda request, _: answer(request), question.FromString, lambda message: message.SerializeToString())


def main() -> None:
    if os.environ.get("FLOWRUN_PLUGIN") != "blocks":
        sys.exit("This is a flowrun plugin: name its folder with --plugin-dir.")
    plugin, server = Plugin(), grpc.server(ThreadPoolExecutor(4))
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("flowrun.plugin.v1.Plugin", {
        "Describe": method(pb.Empty, lambda _: pb.Description(types=[BLOCK])),
        "Resolve": method(pb.Config, plugin.resolve),
        "Open": method(pb.Opening, plugin.open),
        "Change": method(pb.Config, lambda config: plugin.resolve(config, run=True)),
        "Interrupt": method(pb.Interruption, lambda _: pb.Empty()),
        "Close": method(pb.Empty, lambda _: pb.Reply()),
    })])
    path = os.path.join(os.environ["PLUGIN_UNIX_SOCKET_DIR"], "grpc")
    server.add_insecure_port("unix:" + path)
    server.start()
    print(f"1|1|unix|{path}|grpc", flush=True)
    server.wait_for_termination()


if __name__ == "__main__":
    main()
