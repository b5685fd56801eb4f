"""One run of a graph. The calling thread does all the talking, so there is no thread to wake or to stop."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import logging
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from . import _arguments, _engine, _notebook, _options, _ports, _values
from ._engine import Frame, pack
from ._errors import DtypeError, Error
from ._options import Options
from ._types import type_of
from ._values import Label

if TYPE_CHECKING:
    from ._graph import Block, Graph

_log = logging.getLogger("flowrun")
_numbers = itertools.count(1)
_FREE, _SETTLE, _STOP = (pack({"op": op}) for op in ("free", "settle", "stop"))
_SHORT_BYTES = 256 << 10  # of an array, up to which the engine answers a call all at once


@dataclasses.dataclass(frozen=True, eq=False)
class Result:
    """What Graph.run returns. With several outputs, all but the counters are a tuple or a dict."""

    output: Any
    labels: Any
    rate: Any  # 0 where it is unknown
    frequency: Any
    stats: dict[str, Any]  # the counters, as --stats writes them


class Stream:
    """A run that lasts from one array to the next. Graph.stream makes one.

    Iterating gives a result for each array, with all that could come out so far, and last whatever the blocks
    still held. A graph with its own sources gives arrays as they come. ``set``, ``get`` and ``stats`` may be
    used from any thread.
    """

    _connection: _engine.Connection | None = None  # while the run lasts
    _counted = True  # its counters are wanted

    def __init__(self, graph: Graph, arrays: Iterable[Any] | None, options: Options) -> None:
        self._graph, self._options = graph, _options.check(options)
        self._wiring = graph._wired()
        self._arrays = None if arrays is None else iter(arrays)
        self._number = next(_numbers)
        self._cleanup = contextlib.ExitStack()
        self._pumping = threading.Lock()
        self._starting = threading.RLock()
        self._feeds: list[_ports.Feed] = []
        self._outlets: list[_ports.Outlet] = []
        self._early: list[tuple[str, str, bytes]] = []  # changes made before the start
        self._started = self._ending = self._closed = False
        self._settled = self._sent = False
        self._last: Frame = {}  # the frame that ended the run
        self._unfreed = b""  # a "free" for each output slot that has been read
        self._failure: BaseException | None = None
        # For blocks in Python:
        self._trial_error: BaseException | None = None  # why the type of one's output is only a guess
        self._direct: dict[str, tuple[str, str]] = {}  # the ends whose arrays they use themselves
        self._whole_inputs: list[Any] = []
        self._can_narrow = False  # one gives doubles to a built-in block
        self._narrow = False  # and is to round them
        self._next_tick = time.monotonic() + _engine.TICK
        self._progress = _notebook.Progress()
        #: The labels on the latest result, with their indices in the whole stream.
        self.labels: Any = []

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        if self._closed:
            raise StopIteration
        if self._arrays is not None and not self._ending and not self._last:
            try:
                given = next(self._arrays)
            except StopIteration:
                self._arrays = None
            except BaseException:
                self._cancel()
                raise
            else:
                several = len(self._wiring.inputs) > 1 and isinstance(given, (tuple, list))
                return self.push(*given) if several else self.push(given)
            if not self._started:
                self._closed = True
                raise StopIteration
        with self._turn():
            if not self._started:
                self._start(_arguments.values(self._wiring, ()))
            self._end_inputs()
            while self._connection and not self._has_result():
                self._pump()
            if any(outlet.ready for outlet in self._outlets):
                return self._take()
            self._closed = True
            self._raise()
        raise StopIteration

    def push(self, *inputs: Any, labels: Any = None) -> Any:
        """Give each input an array, and return all that can come out so far. Labels count from its first item."""
        if self._closed or self._ending:
            raise Error("the stream is closed\n  start another with graph.stream()")
        values = _arguments.values(self._wiring, inputs)
        if labels is None and not self._started:
            labels = self._options.get("labels")
        marks = _arguments.labels(self._wiring, labels, values)
        for feed, value in zip(self._feeds, values, strict=False):
            if not _arguments.fits(value, feed.item_type):
                raise DtypeError(
                    f"the stream began with {feed.item_type}, and this array is {type_of(value)}\n"
                    "  give every array the dtype and the frame length of the first"
                )
        with self._turn():
            if not self._started:
                self._start(values)
            if self._connection is not None:
                self._send(self._give(values, marks, may_lend=len(values) == 1))
            self._settle()
            for feed in self._feeds:
                feed.keep()
            if not any(outlet.ready for outlet in self._outlets):
                self._raise()
            return self._take()

    def close(self) -> Any:
        """End the inputs and stop the sources. Return what the blocks still held, or None if nothing has run."""
        if self._closed or not self._started:
            self._closed = True
            return None
        with self._turn():
            self._end_inputs()
            if any(feed.busy for feed in self._feeds):
                self._settle()
            self._send(_STOP)
            return self._finish()

    def __enter__(self) -> Stream:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self.close()
        else:
            self._cancel()

    def __del__(self) -> None:
        if self._connection is not None:
            self._cancel()

    def set(self, block: Block | str, param: str | None = None, value: Any = None, /, **params: Any) -> None:
        """Change live parameters: ``set(mixer, frequency=1e3)``, or ``set("kernel", "args.gain", 2)``.

        A change applies from the next array on, or with ``fr.At(index, value)`` from that item.
        """
        changes = {key.removesuffix("_"): given for key, given in params.items()}
        if param is not None:
            changes[param] = value
        for key, given in changes.items():
            change = (self._name(block), key, _values.encode(given))
            with self._starting:
                if self._wiring.inputs and not self._started and not self._closed:
                    self._early.append(change)  # the inputs' types are not known yet
                    continue
            self._set(*change)

    def get(self, block: Block | str, param: str) -> Any:
        """Return the value that a parameter has, or will have once the changes so far take effect."""
        return self._ask({"op": "get", "block": self._name(block), "param": param})

    @property
    def stats(self) -> dict[str, Any]:
        """The counters so far, as --stats writes them. There are none before the first array."""
        if self._connection is not None and self._started:
            with contextlib.suppress(Error):  # it has just ended
                self._stats: dict[str, Any] = self._ask({"op": "stats"})
        return self._last.get("stats") or getattr(self, "_stats", {"seconds": 0.0, "blocks": {}, "edges": []})

    @property
    def rate(self) -> Any:
        """The outputs' rates at the start, or 0 where that is unknown. A later one comes as a label."""
        return self._wiring.results([outlet.rate for outlet in self._outlets])

    def page(self) -> _notebook.Link:
        """Serve the live page until the run ends, and return its link. With ``profile=True`` it shows the loads."""
        return _notebook.Link(self._ask({"op": "page"}))

    def _name(self, block: Block | str) -> str:
        if not isinstance(block, str) and block not in self._wiring.names:
            raise Error(f"{block!r} is not in this graph\n  give the block that the graph was made from, or its name")
        return block if isinstance(block, str) else self._wiring.names[block]

    def _set(self, block: str, param: str, value: bytes) -> None:
        self._ask({"op": "set", "folder": _engine.working_directory(), "block": block, "param": param}, value)

    def _ask(self, request: Frame, payload: bytes = b"") -> Any:
        """Make a request about the run, which starts it if it needs no array."""
        with self._starting:
            if not self._started:
                if self._wiring.inputs or self._closed:
                    raise Error("the stream is not running\n  it starts with its first array")
                with self._turn():
                    self._start([])
        return self._engine.ask({**request, "run": self._number}, payload)

    def _fail(self, exception: BaseException) -> None:
        """Have the run raise this in the place of the engine's error. Any thread may call it."""
        self._failure = self._failure or exception

    def _call(self, inputs: Sequence[Any], counted: bool = False) -> Any:
        values = _arguments.values(self._wiring, inputs)
        marks = _arguments.labels(self._wiring, self._options.get("labels"), values)
        with self._turn():
            self._ending, self._counted = True, counted
            self._start(values, marks)
            return self._finish()

    def _run_whole(self, inputs: Sequence[Any]) -> Result:
        output = self._call(inputs, counted=True)
        frequency = self._wiring.results([outlet.frequency for outlet in self._outlets])
        return Result(output, self.labels, self.rate, frequency, self._last["stats"])

    def _explain(self, inputs: Sequence[Any]) -> dict[str, Any]:
        values = _arguments.values(self._wiring, inputs)
        with self._turn():
            self._start(values, [[]] * len(values), explain=True)
        plan: dict[str, Any] = self._last["plan"]
        return plan

    @contextlib.contextmanager
    def _turn(self) -> Iterator[None]:
        """Guard a stretch of talking. What interrupts one may have cut a frame in two, so it cancels the run."""
        if not self._pumping.acquire(blocking=False):
            raise Error("the stream is in use by another thread\n  push and read from one thread at a time")
        try:
            yield
        except BaseException:
            self._cancel()
            raise
        finally:
            self._pumping.release()

    def _cancel(self) -> None:
        connection, self._connection, self._closed = self._connection, None, True
        try:
            self._cleanup.close()
        finally:
            if connection is not None:
                connection.cancel()
                self._feeds.clear()

    def _start(self, values: list[Any], marks: list[list[Label]] | None = None, explain: bool = False) -> None:
        """Start the run. With their labels as marks, the values are the whole streams, and go along."""
        with self._starting:
            self._negotiate(values, marks, explain)
            early, self._early = self._early, []
            for change in early:
                self._set(*change)
            if self._options.get("page") and self._connection:
                with contextlib.suppress(Error):  # it has ended already
                    self.page().show()

    def _negotiate(self, values: list[Any], marks: list[list[Label]] | None, explain: bool) -> None:
        """Request a start with one choice of types after another, until the graph takes one.

        Precision is given up as late as can be: first in the results of blocks in Python, and then in the inputs.
        """
        readings = _arguments.readings(values)
        case = (readings[0], str(self._options.get("device")))  # a device may lack doubles
        known = self._wiring.accepted.get(case)
        choices = sorted(itertools.product(readings, (False, True)), key=lambda choice: choice != known)
        refusals = {}
        for choice in choices:
            types, self._narrow = choice
            if self._narrow and not self._can_narrow and choice != known:
                continue
            if types != readings[0] and not all(map(_arguments.fits, values, types)):
                continue
            self._request_start(values, types, marks, explain)
            if self._started or "error" not in self._last:
                if all(map(len, values)):
                    self._wiring.accepted[case] = choice
                return
            if self._failure:
                self._raise()
            refusals[types] = self._last["error"]
        # Where doubles were refused too, the fault that remains with singles is the one to mend.
        singles = readings[min(1, len(readings) - 1)]
        raise self._refusal(refusals[singles])

    def _refusal(self, message: str) -> BaseException:
        """Return the error for a graph that is refused, perhaps for the type that was guessed of a block in Python."""
        error = Error(_arguments.with_remedy(message) if self._wiring.inputs else message)
        cause = self._trial_error
        if cause is None:
            return error
        if isinstance(cause, Error):
            return Error(f"{error}\n{cause}")
        if cause.__cause__:
            cause.__cause__.__context__ = error
        return cause

    def _request_start(
        self, values: list[Any], types: Sequence[str | None], marks: list[list[Label]] | None, explain: bool
    ) -> None:
        """Make one request to start, and wait until the run has started or is refused."""
        wiring, whole = self._wiring, marks is not None
        fixed = whole and not self._options.get("page")  # the page plots what is in the chunks, and may change the run
        largest = max((getattr(value, "nbytes", 0) for value in values), default=0)
        self._connect(types, may_be_large=not whole or largest >= _ports.IN_PLACE_BYTES)
        if fixed:
            self._direct, self._whole_inputs = wiring.direct, values
        items = b"" if marks is None or explain else self._give(values, marks, may_lend=True)
        attached = [block._attach(self) for block in wiring.specs]
        self._short = fixed and 0 < largest <= _SHORT_BYTES and not any(attached)

        flags = _options.flags(self._options)
        if values and len(self._direct) == len(wiring.edges) and not flags["chunk"]:
            flags["chunk"] = _ports.direct_chunk(values[0])
        level = (_log.getEffectiveLevel() - logging.INFO) * 2 // 5  # as in Go's slog
        flags.update(whole=whole, short=self._short, explain=explain, nostats=not self._counted, level=level)
        inputs = [
            {
                "name": end.name,
                "type": feed.item_type,
                "length": max(1, len(value)) if whole else 0,
                "address": feed.address if fixed else 0,
                "rate": _options.number("rate", end.params.get("rate", self._options.get("rate"))),
                "frequency": _options.number("frequency", end.params.get("frequency", self._options.get("frequency"))),
            }
            for end, value, feed in zip(wiring.inputs, values, self._feeds, strict=True)
        ]
        blocks = [{**spec, "python": a} if a else spec for spec, a in zip(wiring.specs.values(), attached, strict=True)]
        outputs = [{"name": e.name, "message": e.message, "direct": e.name in self._direct} for e in wiring.outputs]
        request = {
            "op": "start",
            "run": self._number,
            "folder": _engine.working_directory(),
            "graph": {"blocks": blocks, "edges": wiring.edges, "outputs": outputs},
            "inputs": inputs,
            "options": flags,
        }
        self._send(pack(request, wiring.payload) + items)
        while self._connection and not self._started:
            self._pump()

    def _connect(self, types: Sequence[str | None], may_be_large: bool) -> None:
        """Take a connection, and divide the first half of its area among the inputs."""
        self._engine = _engine.current()
        self._connection = connection = self._engine.take()
        self._in_place = may_be_large and connection.reads_in_place
        share = len(connection.area) // 2 // max(1, len(types)) // 64 * 64
        self._feeds = [_ports.Feed(port, item_type, connection.area, share) for port, item_type in enumerate(types)]
        self._last, self._unfreed = {}, b""

    def _send(self, data: bytes) -> None:
        if data and self._connection is not None:
            self._connection.send(data)

    def _give(self, values: list[Any], marks: list[list[Label]], may_lend: bool) -> bytes:
        """Queue a value for each input, and return the frames for what there is room for."""
        frames = b""
        for end, feed, value, labels in zip(self._wiring.inputs, self._feeds, values, marks, strict=True):
            large = may_lend and self._in_place and getattr(value, "nbytes", 0) >= _ports.IN_PLACE_BYTES
            if end.name in self._direct:
                frames += feed.announce(value, labels)
            elif lent := large and feed.lend(value, labels):
                frames += lent
            else:
                feed.add(value, labels)
            if self._ending:
                feed.end()
            frames += feed.frames()
        return frames

    def _end_inputs(self) -> None:
        if not self._ending:
            self._ending = True
            for feed in self._feeds:
                feed.end()
                self._send(feed.frames())

    def _settle(self) -> None:
        """Wait until the graph has done all that it can with what it has been given."""
        self._sent = True
        while self._connection and (self._sent or not all(outlet.whole for outlet in self._outlets)):
            self._settled = self._sent = False
            self._send(_SETTLE)
            while self._connection and not self._settled:
                self._pump()

    def _has_result(self) -> bool:
        return any(outlet.ready for outlet in self._outlets) and all(outlet.whole for outlet in self._outlets)

    def _finish(self) -> Any:
        while self._connection:
            self._pump()
        self._closed = True
        self._raise()
        return self._take()

    def _take(self) -> Any:
        taken = [outlet.take() for outlet in self._outlets]
        self.labels = self._wiring.results([labels for _, labels in taken])
        return self._wiring.results([value for value, _ in taken])

    def _raise(self) -> None:
        """Raise what has ended the run, if it has failed."""
        if "error" in self._last:
            failure, self._failure = self._failure, None
            raise failure or Error(self._last["error"])

    def _pump(self) -> None:
        """Deal with the engine's next frame, or wait a moment for it."""
        connection = self._connection
        assert connection is not None
        received = connection.receive()
        if self._started and time.monotonic() >= self._next_tick:
            self._next_tick = time.monotonic() + _engine.TICK
            self._progress.update(self)
        if received is None:
            return
        frame, payload = received
        match frame["op"]:
            case "items":
                offset = frame["offset"]
                self._outlets[frame["port"]].add_items(connection.area[offset : offset + frame["size"]], payload)
                self._unfreed += _FREE
            case "messages":
                self._outlets[frame["port"]].add_messages(payload)
                self._unfreed += _FREE
            case "took":
                feed = self._feeds[frame["port"]]
                feed.took()
                if frames := feed.frames():
                    self._sent = True
                    connection.send(frames)
            case "settled":
                self._settled = True
            case "started":
                self._outlets, self._started = [_ports.Outlet(stream) for stream in frame["outputs"]], True
            case "log":
                _log.log(20 + frame["level"] * 5 // 2, "%s", frame["text"])
            case "done":
                self._last, self._connection, self._feeds = frame, None, []
                connection.engine.give_back(connection)
                self._cleanup.close()
        if self._unfreed and not (self._short and connection.has_more):  # which is the end, as a rule
            self._send(self._unfreed)
            self._unfreed = b""
