"""Writes designs.json: what SciPy makes of the designs that the tests try.

    python3 designs.py > designs.json
"""

import json

import numpy as np
from scipy import integrate, signal

RATE = 48000


def kaiser(attenuation: float, width: float, edges: list[float], pass_zero: bool) -> np.ndarray:
    """Return the shortest odd filter by Kaiser's formulas."""
    count, beta = signal.kaiserord(attenuation, width / (RATE / 2))
    return signal.firwin(count | 1, edges, window=("kaiser", beta), pass_zero=pass_zero, fs=RATE)


def rrc(count: int, items: int, rolloff: float) -> np.ndarray:
    """Return the inverse transform of a root raised cosine, by quadrature."""
    flat, end = (1 - rolloff) / 2, (1 + rolloff) / 2

    def term(f: float, t: float) -> float:
        return np.cos(np.pi / (2 * rolloff) * max(0, f - flat)) * np.cos(2 * np.pi * f * t)

    times = (np.arange(count) - (count - 1) / 2) / items
    return np.array([integrate.quad(term, 0, end, (t,), points=[flat])[0] for t in times])


def unity(taps: np.ndarray) -> np.ndarray:
    """Return the taps with a gain of 1 at 0 Hz."""
    return taps / taps.sum()


FIR = {
    "{lowpass: 6k, transition: 4k}": kaiser(60, 4000, [6000], True),
    "{lowpass: 12k, attenuation: 30, gain: -2}": -2 * kaiser(30, 2400, [12000], True),
    "{highpass: 9k, transition: 6k, attenuation: 90}": kaiser(90, 6000, [9000], False),
    "{bandpass: [5k, 12k], transition: 4k, attenuation: 45}": kaiser(45, 4000, [5000, 12000], False),
    "{bandstop: [5k, 12k], transition: 4k}": kaiser(60, 4000, [5000, 12000], True),
    "{lowpass: 6k, count: 32, window: Hamming}": signal.firwin(32, 6000, fs=RATE),
    "{lowpass: 6k, count: 25, transition: 5k}": signal.firwin(25, 6000, width=5000, fs=RATE),
    "{complex_bandpass: [-9k, -3k], count: 21, window: blackman}": signal.firwin(21, 3000, window="blackman", fs=RATE)
    * np.exp(-2j * np.pi * 6000 / RATE * np.arange(-10, 11)),
    "{rrc: 12k, rolloff: 0.25, span: 8}": unity(rrc(33, 4, 0.25)),
    "{gaussian: 6k, bt: 0.5}": unity(signal.windows.gaussian(33, 8 * np.sqrt(np.log(2)) / np.pi)),
}

IIR = {
    "{lowpass: 3k, order: 5}": signal.butter(5, 3000, fs=RATE, output="sos"),
    "{highpass: 100}": signal.butter(2, 100, "high", fs=RATE, output="sos"),
    "{notch: 1k, bandwidth: 50}": [np.concatenate(signal.iirnotch(1000, 20, RATE))],
    "{peak: 9k}": [np.concatenate(signal.iirpeak(9000, 30, RATE))],
}
ELLIPTIC = signal.ellip(6, 1, 60, 0.1, output="sos")
IIR[json.dumps({"sections": (2 * ELLIPTIC).tolist()})] = ELLIPTIC

X = np.cos(np.arange(40) ** 2.0)
PROTOTYPE = 3 * signal.firwin(153, 0.3, window=("kaiser", signal.kaiser_beta(80)))

print(
    json.dumps(
        {
            "fir": {k: [h.real.tolist(), h.imag.tolist()] for k, h in FIR.items()},
            "iir": {k: np.asarray(s).tolist() for k, s in IIR.items()},
            "resampled": signal.upfirdn(PROTOTYPE, X, 3, 2)[:60].tolist(),
        }
    )
)
