"""The work on frames in CuPy, or in NumPy and SciPy. ../frames.go has the rows."""
import base64
import importlib
from functools import partial
from typing import Any

import numpy as np

from device import ON_GPU, Array, Source, Step, Ways, Work, ceil_div, elementwise, transform, xp

Workload = dict[str, Any]
Layout = tuple[int, int]  # the distances between a frame's elements, and between frames


def frame_length(w: Workload) -> int:
    return int(w["item"].partition("[")[2].rstrip("]") or 1)


def take_steps(w: Workload, source: Source) -> tuple[Array, Array]:
    """Returns the input, and the same as steps of frames."""
    rows, length = w["count"] or 1, frame_length(w)
    x = source.take(0, ceil_div(source.items, rows * length) * rows * length)
    return x, x.reshape(-1, rows, length)


def table(w: Workload) -> Array:
    return np.frombuffer(base64.b64decode(w["taps"][0]), np.complex64).reshape(w["rows"], -1)


def matched(w: Workload) -> Array:
    """The spectra by which to multiply before an unscaled inverse transform."""
    length = frame_length(w)
    return xp.asarray((np.fft.fft(table(w), length).conj() / length).astype(np.complex64))


def strided(y: Array, to: Layout, x: Array, source: Layout, size: int, batch: int, inverse: bool = False) -> Step:
    """Plans unscaled transforms of frames that need not be contiguous."""
    if not ON_GPU:
        def view(a: Array, layout: Layout) -> Array:
            return np.lib.stride_tricks.as_strided(a, (batch, size), (layout[1] * 8, layout[0] * 8))
        function: Any = partial(np.fft.ifft, norm="forward") if inverse else np.fft.fft
        return lambda: np.copyto(view(y, to), function(view(x, source)))
    cufft = importlib.import_module("cupy.cuda.cufft")
    plan = cufft.PlanNd((size,), (size,), *source, (size,), *to, cufft.CUFFT_C2C, batch, "C", 0, size)
    return lambda: plan.fft(x, y, cufft.CUFFT_INVERSE if inverse else cufft.CUFFT_FORWARD)


def host_fft(x: Array, axis: int = -1, inverse: bool = False, overwrite: bool = True) -> Array:
    """SciPy's transform, unscaled, which unlike NumPy's stays in single precision."""
    fft = importlib.import_module("scipy.fft")
    function = partial(fft.ifft, norm="forward") if inverse else fft.fft
    return function(x, axis=axis, overwrite_x=overwrite, workers=-1)


def host_power(z: Array) -> Array:
    parts = z.view(np.float32)
    parts *= parts
    return parts[..., ::2] + parts[..., 1::2]


def with_formulas(source: Source) -> bool:
    """The stand-in for an ElementwiseKernel is too slow for anything but a dry run."""
    return ON_GPU or source.items <= 1 << 16


def range_doppler(w: Workload, source: Source) -> Ways:
    x, maps = take_steps(w, source)
    count, pulses, length = maps.shape
    hann = xp.asarray((0.5 - 0.5 * np.cos(2 * np.pi * np.arange(pulses) / pulses)).astype(np.float32))
    h, frames = matched(w).ravel(), count * pulses

    def planned(turn: str) -> Work:
        a, b, y = xp.empty_like(x), xp.empty_like(x), xp.empty(len(x), np.float32)
        steps = [
            transform(a, x, length, frames),
            elementwise(a, "z[at] * h[at % length] * w[at // length % pulses]",
                        z=a, h=h, w=hann, length=length, pulses=pulses),
        ]
        if turn == "a kernel":
            formula = "z[(at // size * pulses + at % pulses) * length + at % size // pulses]"
            steps += [transform(a, a, length, frames, inverse=True),
                      elementwise(b, formula, z=a, size=pulses * length, pulses=pulses, length=length),
                      transform(b, b, pulses, count * length)]
            result = y
        elif turn == "a strided output":
            steps += [strided(b, (frames, 1), a, (1, length), length, frames, inverse=True),
                      transform(b, b, pulses, count * length)]
            result = y.reshape(length, count, pulses).swapaxes(0, 1)
        else:
            steps.append(transform(b, a, length, frames, inverse=True))
            steps += [strided(one, (length, 1), one, (length, 1), pulses, length) for one in b.reshape(count, -1)]
            result = y.reshape(maps.shape).swapaxes(1, 2)
        return Work(x, [*steps, elementwise(y, "power(z[at])", z=b)], result)

    def with_scipy() -> Work:
        weights = h * hann[:, None]

        def run() -> Array:
            spectra = host_fft(maps, overwrite=False)
            spectra *= weights
            return host_power(host_fft(host_fft(spectra, inverse=True), axis=1)).swapaxes(1, 2)
        return Work(x, [run])

    ways: Ways = {} if ON_GPU else {"scipy.fft": with_scipy}
    if with_formulas(source):
        turns = ["a kernel", "a strided output", "strided plans"]
        ways |= {f"plans, turned by {t}": partial(planned, t) for t in turns}
    return ways


def code_search(w: Workload, source: Source) -> Ways:
    length, shifts, frames, codes = frame_length(w), w["count"], w["average"], matched(w)
    codes *= frames ** -0.5  # so that the sums of powers are means
    x = source.take(0, frames * length)
    cycles = np.outer(np.arange(shifts) - shifts // 2, np.arange(len(x))) / (2 * length)
    carriers = xp.asarray(np.exp(-2j * np.pi * cycles).astype(np.complex64))

    def planned(together: int) -> Work:
        spectra, products = xp.empty(carriers.size, np.complex64), xp.empty(together * carriers.size, np.complex64)
        y = xp.empty(len(codes) * shifts * length, np.float32)
        steps = [elementwise(spectra, "x[at % span] * c[at]", x=x, c=carriers.ravel(), span=len(x)),
                 transform(spectra, spectra, length, shifts * frames)]
        inverse = transform(products, products, length, together * shifts * frames, inverse=True)
        for some, sums in zip(codes.reshape(-1, together * length), y.reshape(len(codes) // together, -1)):
            steps += [
                elementwise(products, "z[at % span] * h[at // span * length + at % length]",
                            z=spectra, h=some, span=len(spectra), length=length),
                inverse,
                elementwise(sums, "power(z[(at // length * frames + t) * length + at % length])", frames,
                            z=products, length=length, frames=frames),
            ]
        return Work(x, steps, y)

    def with_scipy() -> Array:
        spectra = host_fft((x * carriers).reshape(shifts, frames, length))
        return np.array([[host_power(host_fft(row * code, inverse=True)).sum(axis=0) for row in spectra]
                         for code in codes])

    ways: Ways = {} if ON_GPU else {"scipy.fft": lambda: Work(x, [with_scipy])}
    if with_formulas(source):
        ways |= {f"plans for {n} codes at a time": partial(planned, n) for n in [32, 8, 2, 1] if n <= len(codes)}
    return ways


def fx(w: Workload, source: Source) -> Ways:
    inputs, channels, spectra = frame_length(w), w["count"], w["average"]
    raw, frames = source.take(0, 2 * spectra * channels * inputs), spectra * inputs

    def by_matmul(z: Array, y: Array) -> tuple[list[Step], Array]:
        other, shape = xp.empty_like(z), (channels, spectra, inputs)
        product = partial(xp.matmul, z.reshape(shape).swapaxes(1, 2), other.reshape(shape), out=y)
        return [elementwise(other, "conj(z[at]) * scale", z=z, scale=1 / spectra), product], y

    def by_cublas(z: Array, y: Array) -> tuple[list[Step], Array]:
        cublas, handle = importlib.import_module("cupy_backends.cuda.libs.cublas"), xp.cuda.device.get_cublas_handle()
        alpha, beta = np.array(1 / spectra, np.complex64), np.array(0, np.complex64)
        return [lambda: cublas.cgemmStridedBatched(
            handle, cublas.CUBLAS_OP_N, cublas.CUBLAS_OP_C, inputs, inputs, spectra, alpha.ctypes.data,
            z.data.ptr, inputs, frames, z.data.ptr, inputs, frames, beta.ctypes.data,
            y.data.ptr, inputs, inputs * inputs, channels)], y.swapaxes(1, 2)  # cuBLAS goes by columns

    def planned(turn: str, product: Any) -> Work:
        a, z = xp.empty(frames * channels, np.complex64), xp.empty(frames * channels, np.complex64)
        formula = ("k = 2 * ((at // size * channels + at % channels) * inputs + at % size // channels);"
                   "complex_of(x[k] * scale - 1, x[k + 1] * scale - 1)")
        steps = [elementwise(a, formula, x=raw, size=inputs * channels, channels=channels, inputs=inputs,
                             scale=1 / 127.5)]
        if turn == "a kernel":
            steps += [transform(a, a, channels, frames),
                      elementwise(z, "a[at % frames * channels + at // frames]", a=a, frames=frames, channels=channels)]
        else:
            steps.append(strided(z, (frames, 1), a, (1, channels), channels, frames))
        last, y = product(z, xp.empty((channels, inputs, inputs), np.complex64))
        return Work(raw[::2], steps + last, y)

    def with_scipy() -> Array:
        samples = (raw * np.float32(1 / 127.5) - np.float32(1)).view(np.complex64).reshape(spectra, channels, inputs)
        z = host_fft(samples, axis=1).swapaxes(0, 1)
        return z.swapaxes(1, 2) @ (z.conj() * np.float32(1 / spectra))

    ways: Ways = {} if ON_GPU else {"scipy.fft and matmul": lambda: Work(raw[::2], [with_scipy])}
    if with_formulas(source):
        ways |= {f"a plan, turned by {turn}, and {product.__name__[3:]}": partial(planned, turn, product)
                 for turn in ["a kernel", "a strided output"] for product in [by_matmul, by_cublas][:1 + ON_GPU]}
    return ways


def beams(w: Workload, source: Source) -> Ways:
    x, weights = take_steps(w, source)[0], xp.asarray(table(w))
    frames = x.reshape(-1, frame_length(w))
    y = xp.empty((len(frames), len(weights)), np.complex64)

    def by(matrix: Array) -> Work:
        return Work(x, [partial(xp.matmul, frames, matrix, out=y)], y)
    return {"matmul": partial(by, weights.T.copy()), "matmul of a transposed view": partial(by, weights.T)}


def transpose(w: Workload, source: Source) -> Ways:
    x, maps = take_steps(w, source)
    y = maps.swapaxes(1, 2).copy()

    def in_strips(rows: int) -> Work:
        strips = [slice(at, at + rows) for at in range(0, maps.shape[1], rows)]
        return Work(x, [partial(xp.copyto, y[..., s], maps[:, s].swapaxes(1, 2)) for s in strips], y)
    return {f"copyto, {rows} rows at a time": partial(in_strips, rows) for rows in [maps.shape[1], 32, 8]}


def integrate(w: Workload, source: Source) -> Ways:
    x, groups = take_steps(w, source)
    y, ones = groups[:, 0].copy(), xp.ones(w["count"], x.dtype)
    return {
        "sum": lambda: Work(x, [partial(groups.sum, axis=1, out=y)], y),
        "matmul": lambda: Work(x, [partial(xp.matmul, ones, groups, out=y)], y),
    }


def cut(w: Workload, source: Source) -> Ways:
    x, frames = take_steps(w, source)
    part = frames[..., w["hop"]:w["hop"] + w["rows"]]
    y = part.copy()
    return {"copyto": lambda: Work(x, [partial(xp.copyto, y, part)], y)}


def argmax(w: Workload, source: Source) -> Ways:
    x, frames = take_steps(w, source)
    return {"argmax": lambda: Work(x, [lambda: frames.argmax(axis=-1).astype(np.uint32)])}


def covariance(w: Workload, source: Source) -> Ways:
    x, groups = take_steps(w, source)
    scale, herk = 1 / w["count"], importlib.import_module("scipy.linalg.blas").cherk

    def hermitian() -> Array:
        halves = np.array([herk(scale, group.T) for group in groups])
        return halves + np.triu(halves, 1).conj().swapaxes(1, 2)
    return {
        "matmul": lambda: Work(x, [lambda: groups.swapaxes(1, 2) @ groups.conj() * np.float32(scale)]),
        "cherk": lambda: Work(x, [hermitian]),
    }


FRAME_KINDS = [range_doppler, code_search, fx, beams, transpose, integrate, cut, argmax, covariance]
