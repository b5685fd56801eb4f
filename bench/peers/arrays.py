"""The workloads in plain CuPy, as its users write them. peer.go has the protocol.

With the argument scipy, NumPy and SciPy stand in, to try the script where there is no GPU.
"""
import importlib
import sys
import time
import warnings
from typing import Any, Callable

import numpy as np

from serve import serve

warnings.simplefilter("ignore", FutureWarning)  # cupyx calls its own JIT experimental
ON_GPU = sys.argv[1] == "cupy"
xp: Any = importlib.import_module("cupy" if ON_GPU else "numpy")
signal: Any = importlib.import_module("cupyx.scipy.signal" if ON_GPU else "scipy.signal")

Workload = dict[str, Any]
TIMED = 512 if ON_GPU else 4  # blocks of noise in a timed array: 2^25 samples on a GPU
CHECKED = 4  # blocks of noise whose output is compared


def ways(w: Workload) -> list[str]:
    return {
        "fir": ["upfirdn", "oaconvolve"],
        "fm": ["upfirdn", "oaconvolve"],
        "spectrum": ["abs squared", "squared parts"],
    }.get(w["kind"], ["array arithmetic"])


def fir(way: str, x: Any, taps: Any, decimate: int) -> Any:
    if way == "upfirdn":
        return signal.upfirdn(taps, x, 1, decimate)[:-(-len(x) // decimate)]
    return signal.oaconvolve(x, taps)[:len(x):decimate]


def channelize(x: Any, taps: Any, channels: int) -> Any:
    """y[m, k] = sum over j of h[j] x[mM - j] exp(2 pi i k j / M)."""
    branches = taps.reshape(-1, channels)
    depth, frames = len(branches), len(x) // channels
    padded = xp.concatenate([xp.zeros(len(taps) - 1, x.dtype), x])
    rows = padded[:(frames + depth - 1) * channels].reshape(-1, channels)[:, ::-1]
    sums = rows[depth - 1:] * branches[0]
    for i in range(1, depth):
        sums += rows[depth - 1 - i:depth - 1 - i + frames] * branches[i]
    return xp.fft.ifft(sums, axis=1, norm="forward")


def prepare(w: Workload, way: str, path: str, repeats: int) -> tuple[Callable[[], Any], int]:
    """Puts samples, taps and oscillator on the device, untimed. Returns the work and its input samples."""
    x = xp.tile(xp.asarray(np.fromfile(path, np.uint8 if w["cu8"] else np.complex64)), repeats)
    kind, n, decimate = w["kind"], w["count"], w["decimate"]
    taps = [xp.asarray(np.array(t, np.float32)) for t in w["taps"] or []]
    samples = len(x) // 2 if w["cu8"] else len(x)
    if kind == "fm":
        oscillator = xp.exp(2j * np.pi * w["mix"] * xp.arange(samples, dtype=np.float64)).astype(np.complex64)

    def multiply() -> Any:
        y = x
        for _ in range(n):
            y = y * np.complex64(0.6 + 0.8j)
        return y

    def spectrum() -> Any:
        y = xp.fft.fft(x.reshape(-1, n))
        return xp.abs(y) ** 2 if way == "abs squared" else y.real ** 2 + y.imag ** 2

    def fm() -> Any:
        y = ((x.astype(np.float32) - 127.5) / 127.5).view(np.complex64) if w["cu8"] else x
        y = fir(way, y * oscillator, taps[0], decimate[0])
        turns = xp.concatenate([xp.zeros(1, np.float32), xp.angle(y[1:] * y[:-1].conj())])
        return fir(way, turns, taps[1], decimate[1])

    work: dict[str, Callable[[], Any]] = {
        "multiply": multiply,
        "fir": lambda: fir(way, x, taps[0], decimate[0]),
        "fft": lambda: xp.fft.fft(x.reshape(-1, n)),
        "spectrum": spectrum,
        "fm": fm,
        "channelizer": lambda: channelize(x, taps[0], n),
    }
    return work[kind], samples


def timed(work: Callable[[], Any], times: int) -> float:
    """Returns the seconds for several calls in a row, by the GPU's own clock."""
    if ON_GPU:
        start, end = xp.cuda.Event(), xp.cuda.Event()
        start.record()
    began = time.perf_counter()
    for _ in range(times):
        work()
    if not ON_GPU:
        return time.perf_counter() - began
    end.record()
    end.synchronize()
    return xp.cuda.get_elapsed_time(start, end) / 1e3


def answer(q: dict[str, Any]) -> Any:
    if not q["way"]:
        return ways(q["workload"])
    work, samples = prepare(q["workload"], q["way"], q["input"], CHECKED if q["output"] else TIMED)
    if q["output"]:
        y = xp.asnumpy(work()) if ON_GPU else work()
        return y.astype(np.complex64 if np.iscomplexobj(y) else np.float32).tofile(q["output"])
    timed(work, 1)  # compiles, plans and fills the memory pool
    times = max(2, int(q["seconds"] / timed(work, 1)))
    return samples * times / timed(work, times)


if __name__ == "__main__":
    serve(lambda: f"CuPy {xp.__version__}" if ON_GPU else "NumPy standing in", answer)
