"""Writes the receivers' test signals into a folder, with GNU Radio's modulators."""

import math
import os
import sys
from typing import Any

import numpy
from gnuradio import analog, blocks, filter, gr

RATE = 2_400_000
SECONDS = 0.4


def samples(*chain: Any, rate: float = RATE, real: bool = False) -> Any:
    """Runs a chain of blocks, and returns SECONDS of its output."""
    top = gr.top_block()
    sink = blocks.vector_sink_f() if real else blocks.vector_sink_c()
    top.connect(*chain, blocks.head(4 if real else 8, int(rate * SECONDS)), sink)
    top.run()
    return numpy.array(sink.data())


def tones(rate: float, *frequencies: float, amplitude: float) -> Any:
    time = numpy.arange(int(rate * SECONDS)) / rate
    audio = sum(amplitude * numpy.sin(2 * math.pi * f * time) for f in frequencies)
    return blocks.vector_source_f(audio, True)


def moved(signal: Any, offset: float) -> Any:
    return signal * numpy.exp(2j * math.pi * offset / RATE * numpy.arange(len(signal)))


def stereo() -> Any:
    """GNU Radio has no stereo coder, so the multiplex is ITU-R BS.450's formula."""
    left, right = (
        samples(tones(RATE, *fs, amplitude=0.2), analog.fm_preemph(RATE, 75e-6), real=True)
        for fs in ((1300, 10_000), (1700,))
    )
    theta = 2 * math.pi * 19_001.5 / RATE * numpy.arange(len(left)) + 1
    multiplex = 0.45 * (left + right + (left - right) * numpy.sin(2 * theta)) + 0.09 * numpy.sin(theta)
    return samples(blocks.vector_source_f(multiplex), analog.frequency_modulator_fc(2 * math.pi * 75e3 / RATE))


def mono(*frequencies: float) -> Any:
    return samples(tones(RATE, *frequencies, amplitude=0.3), analog.wfm_tx(RATE, RATE, 75e-6, 75e3))


def narrow(deviation: float, *frequencies: float) -> Any:
    return samples(tones(96_000, *frequencies, amplitude=0.3), analog.nbfm_tx(96_000, 96_000, 75e-6, deviation),
                   filter.rational_resampler_ccf(25, 1))


def am(*frequencies: float) -> Any:
    return samples(tones(RATE, *frequencies, amplitude=0.4), blocks.add_const_ff(1), blocks.float_to_complex())


def main(folder: str) -> None:
    def write(name: str, signal: Any, kind: str) -> None:
        noise = numpy.random.default_rng(1).normal(0, 1e-3, 2 * len(signal))
        parts = signal.astype(complex).view(float) + noise
        stored = {"u1": parts * 127.5 + 128, "<i2": numpy.round(parts * 32768), "<f4": parts}[kind]
        stored.astype(kind).tofile(os.path.join(folder, name))

    write("fm_2.4Msps.cs16", 0.4 * moved(stereo(), 250e3) + 0.4 * moved(mono(3100), -150e3), "<i2")
    resampled = samples(blocks.vector_source_c(mono(1000), True), filter.rational_resampler_ccf(64, 75), rate=2.048e6)
    write("rtl_sdr.bin", 0.7 * resampled, "u1")
    write("voice.bin", 0.1 * moved(narrow(5e3, 700, 2900), -300e3 + 200) + 0.3 * moved(narrow(5e3, 1100), -275e3)
          + 0.02 * moved(am(600, 4100), 99e3 + 150) + 0.2 * moved(am(1300), 109e3), "<f4")
    stations = ((0, 500), (1, 800), (57, 1200), (-1, 1500), (-90, 900))
    band = sum(0.1 * moved(narrow(2.5e3, tone), channel * 12.5e3) for channel, tone in stations)
    write("band_2.4Msps.cf32", band, "<f4")


if __name__ == "__main__":
    main(sys.argv[1])
