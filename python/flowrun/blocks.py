"""A function for each block type. Written by "flowrun blocks --python": edit the blocks' own descriptions."""

from __future__ import annotations

import typing as _typing

from flowrun import _hints
from flowrun._graph import Block as _Block

__all__ = [
    "add",
    "add_const",
    "additive_scrambler",
    "adsb",
    "adsb_check",
    "adsb_slice",
    "agc",
    "agc_loop",
    "ais",
    "am_demod",
    "am_mod",
    "and_",
    "argmax",
    "audio_sink",
    "audio_source",
    "ax25",
    "axis",
    "bursts",
    "cast",
    "cfar",
    "channel_model",
    "channelizer",
    "clamp",
    "complex",
    "conjugate",
    "conv_encode",
    "conv_interleave",
    "convert",
    "copy",
    "correlate_rows",
    "correlator",
    "costas",
    "covariance",
    "crc_append",
    "crc_check",
    "cycle",
    "db",
    "dc_blocker",
    "deemphasis",
    "deframer",
    "deinterleave",
    "delay",
    "depuncture",
    "descrambler",
    "diff_decode",
    "diff_encode",
    "divide",
    "equalizer",
    "error_rate",
    "evm",
    "fading",
    "fft",
    "fft_columns",
    "file_sink",
    "file_source",
    "fir",
    "fm_audio",
    "fm_demod",
    "fm_mod",
    "framer",
    "frequency_sync",
    "function",
    "gate",
    "hdlc_deframer",
    "hdlc_framer",
    "head",
    "hilbert",
    "hysteresis",
    "iir",
    "imag",
    "image_sink",
    "integrate",
    "interleave",
    "join_packets",
    "keep_m_in_n",
    "keep_one_in_n",
    "kiss_deframer",
    "kiss_framer",
    "label_bursts",
    "labels_to_messages",
    "ldpc_decode",
    "ldpc_encode",
    "leaky_queue",
    "lfsr_source",
    "lookup",
    "magnitude",
    "matrix_multiply",
    "message_best",
    "message_map",
    "message_print",
    "message_strobe",
    "mixer",
    "moving_average",
    "multiply",
    "multiply_const",
    "multiply_rows",
    "noise",
    "not_",
    "null_sink",
    "ofdm_demod",
    "ofdm_mod",
    "opencl_kernel",
    "opencl_map",
    "or_",
    "overlap",
    "packet_sink",
    "packet_source",
    "packets_to_stream",
    "pad_packets",
    "peak_detector",
    "permute",
    "phase",
    "pll",
    "pocsag",
    "power",
    "preamble_detect",
    "preamble_insert",
    "preamble_sync",
    "preemphasis",
    "print",
    "probe",
    "puncture",
    "random_packets",
    "random_source",
    "rds",
    "rds_bits",
    "real",
    "reinterpret",
    "repack_bits",
    "repeat",
    "resample",
    "rs_decode",
    "rs_encode",
    "rtl_tcp_source",
    "running_mean",
    "sample_hold",
    "scrambler",
    "select_channel",
    "selector",
    "set_rate",
    "shift_bank",
    "signal_source",
    "sink",
    "skip",
    "slice",
    "slicer",
    "soapy_sink",
    "soapy_source",
    "source",
    "spectrum",
    "squelch",
    "ssb_demod",
    "ssb_mod",
    "stream_demux",
    "stream_mux",
    "stream_to_packets",
    "stream_to_vector",
    "streams_to_vector",
    "subtract",
    "symbol_demap",
    "symbol_map",
    "symbol_sync",
    "sync_word",
    "tcp_sink",
    "tcp_source",
    "threshold",
    "throttle",
    "transpose",
    "udp_sink",
    "udp_source",
    "variable_delay",
    "varicode_decode",
    "varicode_encode",
    "vector_source",
    "vector_to_stream",
    "vector_to_streams",
    "vita49_source",
    "viterbi",
    "window",
    "xor",
    "zmq_message_sink",
    "zmq_message_source",
    "zmq_sink",
    "zmq_source",
]


def add(
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Adds two streams.

    y = a + b, until the shorter input ends. Integers saturate, which is counted in clipped.
    Takes two inputs of one type: any but cu8.

    Runs on the host or an OpenCL device. Ports: input "a" (any), input "b" (any), output "out" (any).

    Parameters
    ----------
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "add",
        name=name,
        device=device,
    )


def add_const(
    value: _hints.Complex,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Adds a constant to a stream.

    y = x + value. On frames of floats, value may be a table with one for each element; two complex channels need
    it as [[re, im], [re, im]]. Integers need a whole value, and saturate, which is counted in clipped.
    Takes floats, real or complex, and real integers.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    value
        What is added: a number, [re, im] for a complex stream, or a list with one for each element of a frame.
        (complex; required, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "add_const",
        value=value,
        name=name,
        device=device,
    )


def additive_scrambler(
    polynomial: _typing.Any,
    *,
    seed: _hints.Integer | None = None,
    period: _hints.Integer | None = None,
    bits: _hints.Integer | None = None,
    order: _typing.Literal["msb", "lsb"] | None = None,
    output: _hints.Table | None = None,
    reset: str | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Scrambles or descrambles bits with a fixed sequence.

    y = x ⊕ the sequence that lfsr_source gives with the same parameters, so the block is its own inverse. Takes
    u8, or soft bits as f32, whose signs it flips. This is the CCSDS randomiser, for frames of 255 bytes:

    Runs on the host or an OpenCL device. Ports: input "in" (u8 or f32), output "out" (any).

    Parameters
    ----------
    polynomial
        The stages whose XOR is fed back: [17, 12], x^17 + x^12 + 1, or 0x21001. Stage k holds the bit of k steps
        ago. (polynomial; required)
    seed
        The stages at the start, with stage 1 as the lowest bit. By default all are 1, or in a self-synchronising
        scrambler 0. (integer; optional)
    period
        Items after which the register returns to its seed; never when absent. (integer, at least 0; optional)
    bits
        Bits in an item. (integer, 1 to 8; default 1)
    order
        Which bit of an item comes first. (one of msb, lsb; default msb)
    output
        The stages whose XOR is the sequence; the last when absent. Stage 0 is the new bit. (list; optional)
    reset
        The key of labels at whose items the register returns to its seed, such as burst_start. (text; optional)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "additive_scrambler",
        polynomial=polynomial,
        seed=seed,
        period=period,
        bits=bits,
        order=order,
        output=output,
        reset=reset,
        name=name,
        device=device,
    )


def adsb(
    fix: _hints.Integer | None = None,
    *,
    json: bool | None = None,
    replies: bool | None = None,
    latitude: _hints.Number | None = None,
    longitude: _hints.Number | None = None,
    name: str | None = None,
) -> _Block:
    """Receives Mode S and ADS-B, as lines of text and in the Beast format.

    Takes cf32 at any rate from 2 MS/s, with the carrier within 1 MHz of the centre. It reads each frame by its
    magnitude and, if that fails, against its carrier, and gives it only if it is far likelier than a chance
    match of the parity. Gives u8: on text a *HEX; line or JSON for each frame, and on beast each frame, replies
    too, with a 12 MHz time stamp and its level.

    Runs on the host. Ports: input "in" (cf32), output "text" (u8), output "beast" (u8).

    Parameters
    ----------
    fix
        Plainly wrong bits to mend in a squitter of an aircraft already heard. Bits that noise left in doubt are
        settled by the parity in any case. (integer, 0 to 2; default 1, live)
    json
        Give JSON lines, with callsign, altitude, position and velocity. (boolean; default false, live)
    replies
        Also give radar replies as text. Their parity can only be checked against an aircraft heard in the last
        minute. (boolean; default false, live)
    latitude
        Of the antenna, in degrees north. Positions on the ground need it. With longitude also 0 it is unknown.
        (number, -90 to 90; optional, live)
    longitude
        Of the antenna, in degrees east. (number, -180 to 180; optional, live)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "adsb",
        fix=fix,
        json=json,
        replies=replies,
        latitude=latitude,
        longitude=longitude,
        name=name,
    )


def adsb_check(
    rate: _hints.Number | None = None,
    *,
    fix: _hints.Integer | None = None,
    json: bool | None = None,
    replies: bool | None = None,
    name: str | None = None,
) -> _Block:
    """Checks the parity of Mode S frames and gives the good ones as *HEX; lines.

    Takes u8: a record of 16 bytes for every 128 samples, as adsb_slice and
    topologies/adsb/slice.cl make them. A record is 14 bytes of frame, its length
    (7, 14, or 0 for none) and the place of its last sample among the 128. Gives
    text as u8: formats 11, 17 and 18 whose remainder is zero, each frame once.
    A frame of format 17 is mended only if that gives the address of an
    aircraft heard without error in the last minute, so noise makes no aircraft.

    Runs on the host. Ports: input "in" (u8), output "out" (u8).

    Parameters
    ----------
    rate
        The sample rate for which the slicer was set. An input at another rate is refused. (number in Hz, at
        least 2M; default 2M)
    fix
        Wrong bits to mend. Of frames damaged beyond that, 1 mends about one in 150,000 wrongly, and 2 one in
        3,000. (integer, 0 to 2; default 1, live)
    json
        Give JSON lines with callsign, altitude, position and velocity. (boolean; default false, live)
    replies
        Also give radar replies, whose parity can only be checked against an aircraft heard in the last minute.
        (boolean; default false, live)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "adsb_check",
        rate=rate,
        fix=fix,
        json=json,
        replies=replies,
        name=name,
    )


def adsb_slice(
    rate: _hints.Number | None = None,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Finds Mode S frames in samples, and slices their bits for adsb_check.

    Takes ci16, and gives a record of 16 bytes for every 128 samples. It scores a
    preamble at each sample, and reads the bits after the best with Viterbi's
    algorithm. It uses integers only, so the host and every device give the same
    records.

    Runs on the host or an OpenCL device. Ports: input "in" (ci16), output "out" (u8).

    Parameters
    ----------
    rate
        The sample rate, a multiple of 400k. (number in Hz, 2M to 4M; default 2M)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "adsb_slice",
        rate=rate,
        name=name,
        device=device,
    )


def agc(
    target: _hints.Number | None = None,
    *,
    attack: _hints.Duration | None = None,
    decay: _hints.Duration | None = None,
    max_gain: _hints.Number | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Holds a stream at a steady level.

    y = x·target/sqrt(p), where p follows |x|², with the time constant attack as it rises and decay as it falls.
    Where the two are equal, or the envelope is constant, the output's RMS value is target. A NaN leaves the gain
    as it was. Takes f32 or cf32, or frames of them with a gain for each channel. Relative RMS error under 1e-5.

    Runs on the host or an OpenCL device. Ports: input "in" (f32 or cf32, or frames of them), output "out" (The
    input's type).

    Parameters
    ----------
    target
        The output's level. (number, 1e-6 to 1e9; default 1, live)
    attack
        The time constant for a signal that grows. (duration, at least 1ns; default 10ms, live)
    decay
        The time constant for a signal that fades. (duration, at least 1ns; default 100ms, live)
    max_gain
        The most that a weak signal is raised. (number in dB, 1 to 160; default 100, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "agc",
        target=target,
        attack=attack,
        decay=decay,
        max_gain=max_gain,
        name=name,
        device=device,
    )


def agc_loop(
    step: _hints.Number,
    *,
    target: _hints.Number | None = None,
    attack: _hints.Number | None = None,
    gain: _hints.Number | None = None,
    max_gain: _hints.Number | None = None,
    name: str | None = None,
) -> _Block:
    """Holds a stream's magnitude at a level by feedback, as GNU Radio's AGC and AGC2 do.

    y = g·x, and then g falls by step·e, where e = |y| − target. With attack, that takes the place of step while
    e > g (for f32, |e| > g), and a gain that would be negative becomes 1e-4. How fast it settles depends on the
    signal's level, which agc's speed does not. A NaN leaves the gain as it was. Takes f32 or cf32.

    Runs on the host. Ports: input "in" (f32 or cf32), output "out" (The input's type).

    Parameters
    ----------
    step
        The change in gain, each item, for an error of 1. (number, at least 0; required, live)
    target
        The output's mean magnitude. (number; default 1, live)
    attack
        The step for a large error. (number, at least 0; optional, live)
    gain
        The gain at the start. (number; default 1)
    max_gain
        The largest gain; 0 is no limit. (number, at least 0; default 65536, live)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "agc_loop",
        step=step,
        target=target,
        attack=attack,
        gain=gain,
        max_gain=max_gain,
        name=name,
    )


def ais(
    signal: _typing.Literal["auto", "iq", "audio"] | None = None,
    *,
    name: str | None = None,
) -> _Block:
    """Receives ships' AIS messages on both channels, as NMEA sentences.

    Takes cf32 at any rate from 16 kS/s. The channels are at 161.975 and 162.025 MHz, by the stream's centre
    frequency. If that is unknown they lie 25 kHz either side of the centre, or at under 60 kS/s channel A lies
    on it. A burst may be 16 kHz off, which is 100 ppm, and of either polarity. Gives text as u8: !AIVDM
    sentences that end in CR LF, for each message with the right checksum and a length that suits its type.

    Runs on the host. Ports: input "in" (cf32), output "out" (u8).

    Parameters
    ----------
    signal
        audio is a discriminator's: channel A in the real part and B in the imaginary. auto takes samples with no
        imaginary part, or with equal parts, for audio. (one of auto, iq, audio; default auto, live)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "ais",
        signal=signal,
        name=name,
    )


def am_demod(
    tau: _hints.Duration | None = None,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Demodulates AM by its envelope.

    y = |x|/c − 1, where the carrier c is the average of |x|. So full modulation gives ±1 however strong the
    signal, with no offset. c is at least 0.4·|x|, which limits the thump as a station comes on. A zero, as from
    a closed squelch, gives 0; it leaves c as it was, and so does a NaN. For the plain envelope use magnitude.
    Takes cf32 and gives f32, or frames of them with a channel in each element. Relative RMS error under 1e-5.

    Runs on the host or an OpenCL device. Ports: input "in" (cf32), output "out" (f32).

    Parameters
    ----------
    tau
        The time constant of the carrier's average. Audio below 1/(2π·tau) is lost. (duration, at least 1ns;
        default 50ms, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "am_demod",
        tau=tau,
        name=name,
        device=device,
    )


def am_mod(
    depth: _hints.Number | None = None,
    *,
    carrier: _hints.Number | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Modulates AM.

    y = carrier·(1 + depth·x) + 0i. Takes f32 and gives cf32, or frames of them. Relative RMS error under 1e-6.

    Runs on the host or an OpenCL device. Ports: input "in" (f32), output "out" (cf32).

    Parameters
    ----------
    depth
        The modulation index for an input of 1. (number, at least 1e-6; default 1, live)
    carrier
        The output's magnitude in silence. (number, at least 1e-9; default 0.5, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "am_mod",
        depth=depth,
        carrier=carrier,
        name=name,
        device=device,
    )


def and_(
    ports: _hints.Integer | None = None,
    *,
    value: _hints.Integer | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Gives the bitwise AND of its inputs, or of one input and a value.

    It ends with the shortest input. Takes any one type of real integers.

    Runs on the host or an OpenCL device. Ports: output "out" (any).

    Parameters
    ----------
    ports
        How many inputs there are: in0, in1… By default 2, or with value one, named in. (integer, 1 to 64;
        optional)
    value
        A constant operand. (integer; optional, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "and",
        ports=ports,
        value=value,
        name=name,
        device=device,
    )


def argmax(
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Gives the index of each frame's greatest element.

    y = x.argmax(axis=1): the first NaN, or else the first of the greatest.
    Takes frames of any real type, and gives u32.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "argmax",
        name=name,
        device=device,
    )


def audio_sink(
    card: str | None = None,
    *,
    buffer_time: _hints.Duration | None = None,
    name: str | None = None,
) -> _Block:
    """Plays a stream on a sound card.

    Takes f32, f64, i8, u8, i16 or i32 at the stream's rate. A vector's elements are
    channels, and a complex item is left and right. Underruns are counted and
    reported.

    Runs on the host. Ports: input "in" (any).

    Parameters
    ----------
    card
        On Linux, an ALSA device, as aplay -L lists them. (text; default default)
    buffer_time
        How much sound the card holds ahead of a live stream. More survives longer hiccups. (duration; default
        200ms)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "audio_sink",
        card=card,
        buffer_time=buffer_time,
        name=name,
    )


def audio_source(
    card: str | None = None,
    *,
    format: _hints.ItemType | None = None,
    rate: _hints.Number | None = None,
    frequency: _hints.Number | None = None,
    buffer: _hints.Integer | None = None,
    name: str | None = None,
) -> _Block:
    """Records from a sound card.

    Gives f32 or i16. A vector's elements are channels, and a complex item has left
    as I and right as Q. Like a radio it cannot wait, so losses are counted and
    labelled.

    Runs on the host. Ports: output "out" (any).

    Parameters
    ----------
    card
        On Linux an ALSA device, as arecord -L lists them; on Windows, part of an input's name. (text; default
        default)
    format
        Item type: f32 or i16, complex for I and Q, or a vector of channels. (item type; default f32)
    rate
        Sample rate. (number in Hz, 1k to 768k; default 48k)
    frequency
        Centre frequency, where the card carries a radio's I and Q. (number in Hz; optional)
    buffer
        Items that are kept while the graph is behind; by default about two seconds. (integer, at least 0;
        optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "audio_source",
        card=card,
        format=format,
        rate=rate,
        frequency=frequency,
        buffer=buffer,
        name=name,
    )


def ax25(
    baud: _hints.Number | None = None,
    *,
    format: _typing.Literal["text", "kiss"] | None = None,
    name: str | None = None,
) -> _Block:
    """Decodes AX.25 packet radio and APRS, a line for each frame.

    Takes demodulated audio as f32, of either polarity, with 4 or more items a bit. The sender's clock may be 4%
    off. Up to 600 baud the tones are 1600 and 1800 Hz, and up to 1500 baud 1200 and 2200 Hz; anything faster is
    G3RUH's scrambled FSK. Gives text as u8, such as "N0CALL-1>APRS,WIDE1-1*:hello", for each frame with the
    right checksum and well-formed addresses. Bytes that do not print are written like <0x0a>.

    Runs on the host. Ports: input "in" (f32), output "out" (u8).

    Parameters
    ----------
    baud
        Bits a second; 0 listens at 1200 and 9600 at once. (number in Bd, at least 0; default 0)
    format
        kiss gives the frames themselves, for kiss_deframer or a packet radio program. (one of text, kiss;
        default text)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "ax25",
        baud=baud,
        format=format,
        name=name,
    )


def axis(
    of: _typing.Literal["elements", "frames"] | None = None,
    *,
    rows: _hints.Integer | None = None,
    length: _hints.Integer | None = None,
    name_: str | None = None,
    unit: str | None = None,
    scale: _hints.Number | None = None,
    start: _hints.Number | None = None,
    step: _hints.Number | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Names or rescales an axis of frames, for plots and detections.

    y = x. Place i lies at start + i·step. What is not given stays as the stream has it: stream_to_vector gives
    seconds, and fft, spectrum and channelizer hertz.
    Takes frames of any type.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    of
        The axis: that of a frame's elements, or that of the frames in a map. (one of elements, frames; default
        elements)
    rows
        Frames in a map, for a stream that does not say so itself. (integer, at least 0; optional)
    length
        How many places the axis must have. Any other number is refused. (integer, at least 0; optional)
    name_
        What the axis measures, such as range. (text; optional)
    unit
        Its unit, such as m. (text; optional)
    scale
        A factor for the coordinates that the axis has, without the centre frequency. (number; default 1, live)
    start
        The coordinate of the first place. (number; optional, live)
    step
        The distance between two places, instead of scale. (number; optional, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "axis",
        of=of,
        rows=rows,
        length=length,
        name_=name_,
        unit=unit,
        scale=scale,
        start=start,
        step=step,
        name=name,
        device=device,
    )


def bursts(
    threshold: _hints.Number | None = None,
    *,
    gap: _hints.Duration | None = None,
    longest: _hints.Duration | None = None,
    name: str | None = None,
) -> _Block:
    """Finds OOK and FSK bursts, prints their times and bits, and cuts them out.

    A burst is where the power stands above the noise, which the block measures, and follows as it steps up or
    down. Takes any complex type, or two channels as I and Q. The port text gives a line for each: start in
    seconds, kind (OOK, FSK or carrier), length, offset from the centre, level above the noise, the length of a
    symbol, and {count}hex of the symbols, in which 1 is on or the higher tone. The port cut gives the bursts'
    own items, with up to gap before and after each and an annotation label on it.

    Runs on the host. Ports: input "in" (Any complex type, or a vector of I and Q), output "text" (u8: A line for
    each burst), output "cut" (The bursts' items, of the input's type).

    Parameters
    ----------
    threshold
        How far a burst stands above the noise. (number in dB, 3 to 100; default 8, live)
    gap
        The silence that ends a burst. (duration; default 15ms)
    longest
        A longer burst is given in parts, and one without symbols then counts as noise. (duration; default 2s)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "bursts",
        threshold=threshold,
        gap=gap,
        longest=longest,
        name=name,
    )


def cast(
    to: _hints.ItemType | None = None,
    *,
    scale: _hints.Number | None = None,
    signed: bool | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Changes integers to f32 or back, and keeps their values.

    y = scale·x, where convert would make full scale 1. An integer result is rounded to even and saturated, which
    is counted in clipped.
    Takes f32, or real integers of up to 32 bits.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    to
        The element type to give: f32 from integers, and an integer type from f32. (item type; default f32)
    scale
        A factor for the value. (number; default 1, live)
    signed
        The bytes of a u8 stream, in or out, stand for −128 to 127. (boolean; default false)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "cast",
        to=to,
        scale=scale,
        signed=signed,
        name=name,
        device=device,
    )


def cfar(
    guard: _hints.Integer | None = None,
    *,
    train: _hints.Integer | None = None,
    false_alarm: _hints.Number | None = None,
    looks: _hints.Number | None = None,
    wrap: bool | None = None,
    rows: _hints.Integer | None = None,
    guard_rows: _hints.Integer | None = None,
    train_rows: _hints.Integer | None = None,
    wrap_rows: bool | None = None,
    peaks: bool | None = None,
    most: _hints.Integer | None = None,
    labels: bool | None = None,
    correlation: _hints.Number | None = None,
    correlation_rows: _hints.Number | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Detects targets in frames of power, at a constant false-alarm rate.

    A cell is a detection if it exceeds the mean of its training cells by a factor. That follows from
    false_alarm, looks and the number of training cells, which is smaller at an edge, so the rate holds in every
    cell where the noise is Gaussian and independent. After a window or a matched filter, neighbours are alike:
    correlation then keeps the rate, of peaks too, within about a fifth. In a map they are a rectangle, less that
    of the guard cells. Each detection is a mapping: frame, map, row and element count from 0; x and y are the
    coordinates along a frame and across frames, in x_unit and y_unit; power and noise are the cell's and that
    mean, and snr their ratio in decibels. A last, partial map is dropped with a warning.
    Takes frames of f32, which are powers and not decibels: near a negative cell, the detections are unspecified.

    Runs on the host or an OpenCL device. Ports: input "in" (f32), output "detections" (messages).

    Parameters
    ----------
    guard
        Elements on each side of a cell that a target may spill into, and that are left out. (integer, 0 to
        67108864; default 2, live)
    train
        Elements on each side beyond those, from which the noise is estimated. (integer, 0 to 67108864; default
        16, live)
    false_alarm
        The chance that a cell of noise is a detection. (number, 1e-30 to 0.5; default 1e-6, live)
    looks
        Independent powers that were summed or averaged in each cell; 0.5 for the square of a real signal.
        (number, 0.5 to 1e6; default 1, live)
    wrap
        A frame's last element is next to its first. (boolean; default false)
    rows
        Frames in a map; by default as the stream says, or else 1. (integer, 0 to 67108864; optional)
    guard_rows
        As guard, across the frames of a map. (integer, 0 to 67108864; optional, live)
    train_rows
        As train, across the frames of a map. (integer, 0 to 67108864; optional, live)
    wrap_rows
        A map's last frame is next to its first. (boolean; default false)
    peaks
        Report a target once: only a cell that is the greatest of its guard cells, and of its two neighbours in
        the frame. (boolean; default false, live)
    most
        Report only so many of the strongest in each map; by default all. (integer, at least 0; optional, live)
    labels
        Add the output out, which is the input with a label detection for each. (boolean; default false)
    correlation
        Of the noise in neighbouring elements, before it is squared: 0.67 after a transform with a Hann window,
        0.63 with Hamming and 0.82 with Blackman-Harris. (number, 0 to 0.999999; optional, live)
    correlation_rows
        As correlation, across the frames of a map. (number, 0 to 0.999999; optional, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "cfar",
        guard=guard,
        train=train,
        false_alarm=false_alarm,
        looks=looks,
        wrap=wrap,
        rows=rows,
        guard_rows=guard_rows,
        train_rows=train_rows,
        wrap_rows=wrap_rows,
        peaks=peaks,
        most=most,
        labels=labels,
        correlation=correlation,
        correlation_rows=correlation_rows,
        name=name,
        device=device,
    )


def channel_model(
    taps: _hints.Table | None = None,
    *,
    delay: _hints.Number | None = None,
    ppm: _hints.Number | None = None,
    frequency: _hints.Number | None = None,
    noise: _hints.Number | None = None,
    seed: _hints.Integer | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Spoils a signal as a radio path and a receiver would.

    In order: the echoes of taps, delay, a sample clock that is off by ppm, a carrier that is off by frequency,
    and noise. The stream's stated rate and centre frequency stay as they were, as a receiver's would. A delay of
    a fraction of an item, and a clock offset, each make the signal 16 items later still; they hold to 1e-4
    within ±0.4 of the rate, and the rest to a relative RMS error under 1e-5. Takes and gives cf32.

    Runs on the host or an OpenCL device. Ports: input "in" (cf32), output "out" (cf32).

    Parameters
    ----------
    taps
        The gain of the direct path and of echoes, one item apart; by default [1]. (list; optional, live)
    delay
        A timing offset in seconds, which need not be whole items. (number in s, at least 0; optional, live)
    ppm
        How much too fast the receiver samples, in parts per million. (number in ppm, -100000 to 100000;
        optional)
    frequency
        How far the signal moves up. (number in Hz; optional, live)
    noise
        The RMS value of white Gaussian noise. (number, 0 to 1e30; optional, live)
    seed
        Chooses the noise; by default it follows from the block's name. (integer; optional)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "channel_model",
        taps=taps,
        delay=delay,
        ppm=ppm,
        frequency=frequency,
        noise=noise,
        seed=seed,
        name=name,
        device=device,
    )


def channelizer(
    channels: _hints.Integer | None = None,
    *,
    spacing: _hints.Number | None = None,
    taps: _hints.Table | None = None,
    oversample: _hints.Integer | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Splits a band into equal channels, with a polyphase filter bank.

    With M channels and D = M/oversample, y[m][c] = Σ h[j]·x[mD − j]·e^(−2πi·c·(mD − j)/M) from zero state: a
    mixer and a fir for each channel, so N items give ceil(N/D) frames. Channel c is centred c·rate/M above the
    input's centre, and from M/2 on, (M − c)·rate/M below it. GNU Radio's critically sampled pfb.channelizer_ccf
    has the same order, and takes each frame M − 1 items later: put one zero before x and skip the first frame to
    get its output. The relative RMS error is under 1e-5.
    Takes plain f32 or cf32, and gives frames of cf32 with one element a channel, at rate/D.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (cf32).

    Parameters
    ----------
    channels
        How many channels, each rate/channels wide. (integer, 1 to 1048576; optional)
    spacing
        Instead of channels: the width of each, which must divide the rate. (number in Hz, at least 0; optional)
    taps
        The real low-pass filter of every channel, at the input's rate. By default 16 taps a channel: flat to
        0.34 of the spacing, −6 dB at 0.5 and −79 dB from 0.66. (list or design; optional, live)
    oversample
        A channel's rate in channel spacings, which must divide channels: 1 is critically sampled, and 2 keeps
        signals at a channel's edge free of aliases. (integer, at least 1; default 1)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "channelizer",
        channels=channels,
        spacing=spacing,
        taps=taps,
        oversample=oversample,
        name=name,
        device=device,
    )


def clamp(
    min: _hints.Number | None = None,
    *,
    max: _hints.Number | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Limits each element to a range.

    y = min where x < min, max where x > max, and otherwise x. The parts of a complex element are limited
    separately. NaN passes.
    Takes floats, real or complex, and real integers.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    min
        The lowest value that passes. (number; default -1, live)
    max
        The highest value that passes. (number; default 1, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "clamp",
        min=min,
        max=max,
        name=name,
        device=device,
    )


def complex(
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Joins two real streams into a complex one.

    y = re + i·im, until the shorter input ends.
    Takes two inputs of one type: f32, f64, i8, i16 or i32.

    Runs on the host or an OpenCL device. Ports: input "re" (any), input "im" (any), output "out" (any).

    Parameters
    ----------
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "complex",
        name=name,
        device=device,
    )


def conjugate(
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Negates the imaginary part, which mirrors the spectrum.

    y = re − i·im.
    Takes cf32 or cf64.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "conjugate",
        name=name,
        device=device,
    )


def conv_encode(
    polynomials: _hints.Table | None = None,
    *,
    invert: _hints.Table | None = None,
    puncture: _typing.Any = None,
    mode: _typing.Literal["streaming", "terminated", "truncated", "tail_biting"] | None = None,
    frame: _hints.Integer | None = None,
    name: str | None = None,
) -> _Block:
    """Encodes bits with a convolutional code.

    From the zero state, each bit gives a coded bit for each polynomial in turn. The longest polynomial sets the
    constraint length, up to 15, and its highest bit weighs the newest input. The default is the rate 1/2 code of
    length 7 that DVB uses; CCSDS adds invert: [false, true].

    Runs on the host. Ports: input "in" (u8: Bits), output "out" (u8: Coded bits).

    Parameters
    ----------
    polynomials
        2 to 8 generators; by default [0o171, 0o133], in octal. (list; optional)
    invert
        For each polynomial, whether its bit is inverted. (list; optional)
    puncture
        2/3, 3/4, 5/6 or 7/8 for two polynomials, as in DVB and CCSDS; or a pattern over the coded bits with 1
        for each that is sent. It starts anew in each frame. (list or rate; optional)
    mode
        Other than streaming, how a frame ends: with zeros that clear the state, abruptly, or in the state in
        which it began. (one of streaming, terminated, truncated, tail_biting; default streaming)
    frame
        Data bits in a frame, for the modes that have frames. (integer, 0 to 1048576; optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "conv_encode",
        polynomials=polynomials,
        invert=invert,
        puncture=puncture,
        mode=mode,
        frame=frame,
        name=name,
    )


def conv_interleave(
    branches: _hints.Integer,
    *,
    delay: _hints.Integer | None = None,
    inverse: bool | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Interleaves or deinterleaves convolutionally, as Forney described.

    Items go to each branch in turn. Branch j, from 0, holds j·delay items, or in the inverse (branches − 1 −
    j)·delay, and starts with zeros. The two together delay a stream by branches·(branches − 1)·delay items, and
    as many stay in them at its end. Takes any type. This is DVB's:

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    branches
        How many branches there are. (integer, 1 to 4096; required)
    delay
        How many more items each holds than the one before. (integer, 1 to 16777216; default 1)
    inverse
        Deinterleave. (boolean; default false)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "conv_interleave",
        branches=branches,
        delay=delay,
        inverse=inverse,
        name=name,
        device=device,
    )


def convert(
    to: _hints.ItemType,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Changes the type of a stream's elements.

    To float, a signed integer is x / 2^(bits−1), an unsigned one (x − 2^(bits−1)) / 2^(bits−1), and cu8 (x −
    127.5) / 127.5. From float is the inverse, rounded to even and saturated; NaN gives 0. Real values beyond ±1
    are counted in clipped, with a warning. Between integers there is only an offset and a shift.
    Takes any type. Real to complex gives a zero imaginary part, but a vector of two reals becomes I and Q.
    Complex to real is refused: use real, imag, magnitude, power or phase.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    to
        The element type to give, such as cf32 or i16. (item type; required)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "convert",
        to=to,
        name=name,
        device=device,
    )


def copy(
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Copies a stream to fresh memory.

    y = x. It is for measuring: no topology needs one to move data.
    Takes any type.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "copy",
        name=name,
        device=device,
    )


def correlate_rows(
    table: _hints.Table,
    *,
    rows: _hints.Integer | None = None,
    average: _hints.Integer | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Correlates each frame with each row of a table, as a search for codes or a radar's pulse compression does.

    Each frame of L gives M: y[m][k] = Σ x[(k + j) mod L]·conj(table[m][j]), by FFT. With rows, each map gives M
    maps. With average, each so many frames or maps give the mean of |y|², which is a non-coherent search. The
    relative RMS error is under 1e-5.
    Takes frames of any type, and gives frames of cf32, or with average of f32.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    table
        The codes or pulses, as samples. A row may be shorter than a frame. (list; required, live)
    rows
        Frames in a map. Each map gives one for each row of the table. (integer, 1 to 67108864; default 1)
    average
        Unless 0, give the mean power over so many frames or maps, which is faster than power and integrate
        blocks after this one. (integer, 0 to 1048576; optional)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "correlate_rows",
        table=table,
        rows=rows,
        average=average,
        name=name,
        device=device,
    )


def correlator(
    pattern: _hints.Table,
    *,
    raw: bool | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Measures how well the latest items match a pattern.

    y[n] = Σ conj(p[j])·x[n − M + 1 + j] / Σ|p[j]|² for a pattern of M items, so a copy of it times a gives a, on
    its last item. Takes f32 or cf32, and gives cf32 if the items or the pattern are complex. Relative RMS error
    under 1e-5.

    Runs on the host or an OpenCL device. Ports: input "in" (f32 or cf32), output "out" (cf32 if the items or the
    pattern are complex, and otherwise f32).

    Parameters
    ----------
    pattern
        The real or complex items to look for, first to last, or a design. (list or design; required, live)
    raw
        Give the plain sum, not divided by the pattern's energy. (boolean; default false, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "correlator",
        pattern=pattern,
        raw=raw,
        name=name,
        device=device,
    )


def costas(
    modulation: _typing.Literal["bpsk", "qpsk", "8psk"] | None = None,
    *,
    bandwidth: _hints.Number | None = None,
    range: _hints.Number | None = None,
    name: str | None = None,
) -> _Block:
    """Removes the carrier offset of BPSK, QPSK or 8-PSK.

    Turns each item so that BPSK lies on the real axis, QPSK on the diagonals, and 8-PSK on both axes and
    diagonals. It may settle any whole number of points out, until a label of preamble_detect tells it the phase.
    It works best on one item a symbol, after symbol_sync. The loop is of second order, with a damping of 0.707,
    and compares angles, so the input's level does not matter. It pulls in from about 7 bandwidths away, coasts
    through zeros and NaNs, and in noise stays near the expected frequency. Once locked, a steady offset leaves
    under 1e-5 radians of error, and noise a variance of bandwidth/rate over the signal-to-noise ratio. Takes
    cf32. A carrier that is further off is found within about 1,000 items, up to half the angle between points an
    item. Put frequency_sync before the matched filter for more.

    Runs on the host. Ports: input "in" (cf32), output "out" (cf32).

    Parameters
    ----------
    modulation
        The constellation. (one of bpsk, qpsk, 8psk; default bpsk)
    bandwidth
        The loop's noise bandwidth; by default a hundredth of the rate. (number in Hz, at least 0; optional,
        live)
    range
        The largest offset that it may follow; by default any. (number in Hz, at least 0; optional, live)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "costas",
        modulation=modulation,
        bandwidth=bandwidth,
        range=range,
        name=name,
    )


def covariance(
    items: _hints.Integer,
    *,
    rows: _hints.Integer | None = None,
    inputs: _hints.Integer | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Gives the covariance matrix of each group of frames, or a correlator's visibilities.

    y[i·L + j] is the mean of x[i]·conj(x[j]) over items frames; no mean is subtracted. With rows or inputs, each
    items maps give a matrix for each channel. Memory is bounded however many items there are, and the relative
    RMS error is under 1e-5. A last, partial group is dropped with a warning.
    Takes frames of any type. A real integer keeps its value, in f32 or from 32 bits on in f64, and a complex one
    is scaled to cf32 as by convert.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    items
        How many frames, or maps, give one. (integer, 1 to 1073741824; required)
    rows
        Frames in a map, each of which is a channel with a matrix of its own. (integer, 1 to 67108864; default 1)
    inputs
        Instead of rows: frames in a map, each of which is an input's spectrum. Each element is then a channel.
        (integer, 0 to 8192; optional)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "covariance",
        items=items,
        rows=rows,
        inputs=inputs,
        name=name,
        device=device,
    )


def crc_append(
    crc: _typing.Any = None,
    *,
    bits: _hints.Integer | None = None,
    order: _typing.Literal["auto", "big", "little"] | None = None,
    skip: _hints.Integer | None = None,
    name: str | None = None,
) -> _Block:
    """Appends a CRC to each packet.

    Takes packets of u8, and text. A CRC that is no whole number of bytes has zeros above it.

    Runs on the host. Ports: input "in" (messages: Packets), output "out" (messages: Packets).

    Parameters
    ----------
    crc
        A catalogue's name, or a mapping with width, poly, init, xor_out, and reflect or reflect_in and
        reflect_out. (CRC; default CRC-32)
    bits
        Bits in an item: 8, or 1 for bits in the order of sending. (integer, 1 to 8; default 8)
    order
        Whether the CRC's high or low end comes first; auto is little where the CRC is reflected. (one of auto,
        big, little; default auto)
    skip
        Items at the start of a packet that the CRC does not cover. (integer, at least 0; optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "crc_append",
        crc=crc,
        bits=bits,
        order=order,
        skip=skip,
        name=name,
    )


def crc_check(
    crc: _typing.Any = None,
    *,
    bits: _hints.Integer | None = None,
    order: _typing.Literal["auto", "big", "little"] | None = None,
    skip: _hints.Integer | None = None,
    keep: bool | None = None,
    name: str | None = None,
) -> _Block:
    """Passes the packets that end with the right CRC.

    It takes the CRC off. The others go whole to the output failed, and are counted as failed. Takes packets of
    u8.

    Runs on the host. Ports: input "in" (messages: Packets), output "out" (messages: Those with the right CRC),
    output "failed" (messages: The others).

    Parameters
    ----------
    crc
        A catalogue's name, or a mapping with width, poly, init, xor_out, and reflect or reflect_in and
        reflect_out. (CRC; default CRC-32)
    bits
        Bits in an item: 8, or 1 for bits in the order of sending. (integer, 1 to 8; default 8)
    order
        Whether the CRC's high or low end comes first; auto is little where the CRC is reflected. (one of auto,
        big, little; default auto)
    skip
        Items at the start of a packet that the CRC does not cover. (integer, at least 0; optional)
    keep
        Leave the CRC on. (boolean; default false)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "crc_check",
        crc=crc,
        bits=bits,
        order=order,
        skip=skip,
        keep=keep,
        name=name,
    )


def cycle(
    items: _hints.Integer,
    *,
    name: str | None = None,
) -> _Block:
    """Gives the first items of a stream over and over, as a transmitter's cyclic buffer does.

    y[n] = x[n mod items], for as long as the input lasts. Labels are dropped. Takes any type.

    Runs on the host. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    items
        Items in a cycle, up to 256 MiB. (integer, at least 1; required)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "cycle",
        items=items,
        name=name,
    )


def db(
    amplitude: bool | None = None,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Gives a level in decibels.

    y = 10·log10|x| for a real power, and 20·log10|x| for a complex value or a real amplitude. Zero gives minus
    infinity, which a clamp can raise.
    Takes f32, f64, cf32 or cf64, and gives reals of the same precision.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    amplitude
        Takes a real input as an amplitude rather than a power. (boolean; default false)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "db",
        amplitude=amplitude,
        name=name,
        device=device,
    )


def dc_blocker(
    cutoff: _hints.Number | None = None,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Removes a constant offset.

    y[n] = (1 + p)/2·(x[n] − x[n−1]) + p·y[n−1], a first-order high pass that is 3 dB down at the cutoff. Takes
    f32 or cf32, or frames of them with a channel in each element. After a NaN or an infinity it starts again
    from zero state. Relative RMS error under 1e-6.

    Runs on the host or an OpenCL device. Ports: input "in" (f32 or cf32, or frames of them), output "out" (The
    input's type).

    Parameters
    ----------
    cutoff
        Where it is 3 dB down; by default a ten-thousandth of the rate, which then need not be known. (number in
        Hz, at least 0; optional, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "dc_blocker",
        cutoff=cutoff,
        name=name,
        device=device,
    )


def deemphasis(
    tau: _hints.Duration | None = None,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Undoes the treble boost of an FM transmitter.

    One pole and one zero, whose gain is within 0.3 dB of 1/|1 + 2πi·f·tau| up to a third of the rate. Takes f32
    or cf32, or frames of them with a channel in each element. After a NaN or an infinity it starts again from
    zero state. Relative RMS error under 1e-6.

    Runs on the host or an OpenCL device. Ports: input "in" (f32 or cf32, or frames of them), output "out" (The
    input's type).

    Parameters
    ----------
    tau
        The time constant: 75us in the Americas and South Korea, and 50us elsewhere. (duration, 1us to 100ms;
        default 75us, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "deemphasis",
        tau=tau,
        name=name,
        device=device,
    )


def deframer(
    word: str | None = None,
    *,
    errors: _hints.Integer | None = None,
    inverted: bool | None = None,
    key: str | None = None,
    skip: _hints.Integer | None = None,
    items: _hints.Integer | None = None,
    length_bits: _hints.Integer | None = None,
    length_at: _hints.Integer | None = None,
    length_copies: _hints.Integer | None = None,
    length_order: _typing.Literal["msb", "lsb"] | None = None,
    length_unit: _hints.Integer | None = None,
    length_add: _hints.Integer | None = None,
    header_bits: _hints.Integer | None = None,
    longest: _hints.Integer | None = None,
    keep_header: bool | None = None,
    overlap: bool | None = None,
    pack: bool | None = None,
    order: _typing.Literal["msb", "lsb"] | None = None,
    name: str | None = None,
) -> _Block:
    """Makes a packet of the items after each sync word, or each label.

    Their number is fixed, or read from a header of bits or soft bits. A word or label within a packet starts no
    other, unless overlap is set. Where the word was found inverted, here or by sync_word, the bits are flipped
    back. The metadata has index, which is that of the frame's first item, and the word's errors or the entries
    of a label whose value is a mapping. It counts bad_headers, and as truncated the packets that a gap or the
    stream's end has cut. Takes any type.

    Runs on the host. Ports: input "in" (any), output "out" (messages: Packets).

    Parameters
    ----------
    word
        A sync word to find among bits or soft bits, written as for sync_word. When absent, labels mark the
        frames. (text; optional)
    errors
        How many of its bits may be wrong. (integer, at least 0; optional)
    inverted
        Also match it with every bit flipped, as BPSK may give it. (boolean; default false)
    key
        The key of the labels. (text; default sync)
    skip
        How many items after the labelled one, or the word's last bit, a frame starts; when absent 1, or 0 for
        burst_start. (integer, 0 to 1e12; optional)
    items
        Items of payload. Give this or length_bits. (integer, at least 1; optional)
    length_bits
        Bits in the header's length field; none when absent. (integer, 0 to 32; optional)
    length_at
        Bits of the header before that field. (integer, 0 to 65536; optional)
    length_copies
        How often the field is sent. The copies must agree. (integer, 1 to 16; default 1)
    length_order
        Which bit of the field comes first. (one of msb, lsb; default msb)
    length_unit
        Bits of payload for each count of the field. (integer, 1 to 65536; default 8)
    length_add
        Units that the payload has beyond the count, such as 2 for a CRC-16 that is not counted. (integer, -65536
        to 65536; optional)
    header_bits
        Bits in the whole header; when absent, it ends with the length. (integer, 0 to 65536; optional)
    longest
        The most items of payload that a header may state; 64 MiB when absent. (integer, at least 1; optional)
    keep_header
        Begin each packet with its header, as a CRC that covers it needs. (boolean; default false)
    overlap
        Make a packet for every label, so that a false one hides no frame. Follow it with crc_check. (boolean;
        default false)
    pack
        Pack the bits into bytes. (boolean; default false)
    order
        Which bit of such a byte comes first. (one of msb, lsb; default msb)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "deframer",
        word=word,
        errors=errors,
        inverted=inverted,
        key=key,
        skip=skip,
        items=items,
        length_bits=length_bits,
        length_at=length_at,
        length_copies=length_copies,
        length_order=length_order,
        length_unit=length_unit,
        length_add=length_add,
        header_bits=header_bits,
        longest=longest,
        keep_header=keep_header,
        overlap=overlap,
        pack=pack,
        order=order,
        name=name,
    )


def deinterleave(
    ports: _hints.Integer | None = None,
    *,
    tail: _typing.Literal["drop", "pad"] | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Gives an item to each output in turn.

    Item k of output i is x[k·ports + i].
    Takes any type.

    Runs on the host or an OpenCL device. Ports: input "in" (any).

    Parameters
    ----------
    ports
        How many outputs there are: out0, out1… (integer, 1 to 1024; default 2)
    tail
        Whether a last, partial turn is dropped with a warning or padded with silence. (one of drop, pad; default
        drop)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "deinterleave",
        ports=ports,
        tail=tail,
        name=name,
        device=device,
    )


def delay(
    items: _hints.Integer,
    *,
    name: str | None = None,
) -> _Block:
    """Puts silence before a stream.

    y[n] = x[n − items], so the output is longer by that many items, and labels stay on their items. Silence is
    0, or in an unsigned type the middle of the range, such as 128 in cu8. It waits for no input, so a delay can
    start a feedback loop.
    Takes any type, and copies nothing.

    Runs on the host. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    items
        How many silent items come first. (integer, at least 0; required)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "delay",
        items=items,
        name=name,
    )


def depuncture(
    pattern: _typing.Any,
    *,
    name: str | None = None,
) -> _Block:
    """Puts a soft bit of 0 wherever puncture dropped a bit.

    Give it the same pattern. A decoder takes 0 to say nothing.

    Runs on the host. Ports: input "in" (f32: Soft bits), output "out" (f32: Soft bits).

    Parameters
    ----------
    pattern
        That of puncture. (list or rate; required)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "depuncture",
        pattern=pattern,
        name=name,
    )


def descrambler(
    polynomial: _typing.Any,
    *,
    seed: _hints.Integer | None = None,
    period: _hints.Integer | None = None,
    bits: _hints.Integer | None = None,
    order: _typing.Literal["msb", "lsb"] | None = None,
    reset: str | None = None,
    name: str | None = None,
) -> _Block:
    """Undoes scrambler.

    y[n] = x[n] ⊕ x[n−k] ⊕ …, for each exponent k of the polynomial. Whatever the seeds, it is right once the
    register has filled. Takes u8.

    Runs on the host. Ports: input "in" (u8), output "out" (u8).

    Parameters
    ----------
    polynomial
        The stages whose XOR is fed back: [17, 12], x^17 + x^12 + 1, or 0x21001. Stage k holds the bit of k steps
        ago. (polynomial; required)
    seed
        The stages at the start, with stage 1 as the lowest bit. By default all are 1, or in a self-synchronising
        scrambler 0. (integer; optional)
    period
        Items after which the register returns to its seed; never when absent. (integer, at least 0; optional)
    bits
        Bits in an item. (integer, 1 to 8; default 1)
    order
        Which bit of an item comes first. (one of msb, lsb; default msb)
    reset
        The key of labels at whose items the register returns to its seed, such as burst_start. (text; optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "descrambler",
        polynomial=polynomial,
        seed=seed,
        period=period,
        bits=bits,
        order=order,
        reset=reset,
        name=name,
    )


def diff_decode(
    modulus: _hints.Integer | None = None,
    *,
    nrzi: bool | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Undoes diff_encode.

    y[n] = (x[n] − x[n−1]) mod modulus, from x = 0. A constant added to every x, as by a carrier loop's
    ambiguity, spoils only the first. Takes u8.

    Runs on the host or an OpenCL device. Ports: input "in" (u8), output "out" (u8).

    Parameters
    ----------
    modulus
        How many symbols there are. (integer, 2 to 256; default 2)
    nrzi
        A 0 is a change and a 1 is none, as in HDLC. (boolean; default false)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "diff_decode",
        modulus=modulus,
        nrzi=nrzi,
        name=name,
        device=device,
    )


def diff_encode(
    modulus: _hints.Integer | None = None,
    *,
    nrzi: bool | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Codes each symbol as a change from the one before.

    y[n] = (y[n−1] + x[n]) mod modulus, from y = 0. Takes u8.

    Runs on the host or an OpenCL device. Ports: input "in" (u8), output "out" (u8).

    Parameters
    ----------
    modulus
        How many symbols there are. (integer, 2 to 256; default 2)
    nrzi
        A 0 is a change and a 1 is none, as in HDLC. (boolean; default false)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "diff_encode",
        modulus=modulus,
        nrzi=nrzi,
        name=name,
        device=device,
    )


def divide(
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Divides one stream by another.

    y = a / b, until the shorter input ends. Dividing by zero gives an infinity or NaN.
    Takes two inputs of one type: f32, f64, cf32 or cf64.

    Runs on the host or an OpenCL device. Ports: input "a" (any), input "b" (any), output "out" (any).

    Parameters
    ----------
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "divide",
        name=name,
        device=device,
    )


def equalizer(
    constellation: _typing.Any,
    *,
    taps: _hints.Integer | None = None,
    decimate: _hints.Integer | None = None,
    feedback: _hints.Integer | None = None,
    method: _typing.Literal["auto", "blind", "decisions"] | None = None,
    step: _hints.Number | None = None,
    training: _typing.Any = None,
    key: str | None = None,
    name: str | None = None,
) -> _Block:
    """Undoes echoes, with a filter that adapts.

    blind holds the symbols' magnitude steady (the constant modulus algorithm), and leaves the carrier alone.
    decisions moves them towards the nearest points (normalised least mean squares). auto is blind until the
    points are clear, and again if they blur. The last two also remove the carrier's offset, up to half the
    constellation's symmetry in a symbol, and settle any of its rotations out unless they are trained. With
    training, each label marks the first of those symbols, from which it solves for the best taps. It starts
    afresh when the level jumps, and coasts through NaNs. Takes cf32 at any level, after symbol_sync, and gives a
    symbol for every decimate items, at the constellation's scale and (taps − 1)/2 items late.

    Runs on the host. Ports: input "in" (cf32), output "out" (cf32).

    Parameters
    ----------
    constellation
        As for symbol_map. (list or name; required)
    taps
        The filter's length in items. (integer, 1 to 512; default 15)
    decimate
        Items a symbol. With 2 it also mends a timing error. (integer, 1 to 64; default 1)
    feedback
        Further taps on its past decisions, for deep notches. (integer, 0 to 512; optional)
    method
        What it adapts to. (one of auto, blind, decisions; default auto, live)
    step
        The share of each error that it removes. A larger one follows quicker changes, and adds half that share
        to the noise. At a start it is 0.1 or more. (number, 1e-9 to 1; default 0.02, live)
    training
        Known symbols, or a length for the built-in sequence of preamble_insert. (list or length; optional)
    key
        The key of the label on the first of them, as from preamble_detect. (text; default preamble)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "equalizer",
        constellation=constellation,
        taps=taps,
        decimate=decimate,
        feedback=feedback,
        method=method,
        step=step,
        training=training,
        key=key,
        name=name,
    )


def error_rate(
    items: _hints.Integer | None = None,
    *,
    reach: _hints.Integer | None = None,
    strict: bool | None = None,
    theory: _hints.Number | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Counts the bits that a link got wrong.

    It finds the lag between its inputs by itself, either way, and whether they are inverted, and finds them
    again after a slip. That needs 64 bits, and an error rate under 0.35. Once aligned it counts every bit, so a
    spell of garbage counts as errors. A report is a mapping of totals: error_rate, errors and bits, of those
    compared; unaligned, the received bits that were not compared, and missed, the sent ones; slips; and the
    latest lag and inverted. The rate is NaN where none was compared. It ends when either input has, and the
    other is reach bits further. Takes a u8 of 0 or 1 on each input.

    Made of other blocks. Ports: input "sent" (u8), input "received" (u8), output "out" (messages: The reports).

    Parameters
    ----------
    items
        Received bits from one report to the next, in steps of 1024. There is always one at the end. (integer, at
        least 0; optional)
    reach
        The largest lag, and the largest slip, in bits. (integer, 1 to 16777216; default 65536)
    strict
        Inverted bits are wrong. (boolean; default false)
    theory
        An error rate for the reports to carry as theory, to plot beside theirs. (number; optional)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "error_rate",
        items=items,
        reach=reach,
        strict=strict,
        theory=theory,
        name=name,
        device=device,
    )


def evm(
    constellation: _typing.Any,
    *,
    items: _hints.Integer | None = None,
    name: str | None = None,
) -> _Block:
    """Measures how far symbols lie from the points of a constellation.

    A report is a mapping: evm, the RMS distance to the nearest point, in percent of the constellation's RMS
    value; evm_db, the same in decibels; peak_evm, the largest distance; and symbols, how many it has measured,
    which leaves out any that is not finite. The symbols must have the constellation's scale. Where noise takes
    many past the next point, it reads too low. Takes cf32.

    Runs on the host. Ports: input "in" (cf32), output "out" (messages: The reports).

    Parameters
    ----------
    constellation
        As for symbol_map. (list or name; required)
    items
        Symbols in each report; by default all, at the end. (integer, at least 0; optional, live)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "evm",
        constellation=constellation,
        items=items,
        name=name,
    )


def fading(
    doppler: _hints.Number,
    *,
    k: _hints.Number | None = None,
    seed: _hints.Integer | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Fades a signal as movement among scatterers would.

    y = g·x, where g has a mean power of 1 and is the sum of 32 paths that arrive from all round, as in Clarke's
    model. Its magnitude is Rayleigh's, or with a direct path Rice's. The whole band fades alike; channel_model
    has echoes. g depends only on seed and the item's place. Takes and gives cf32, to a relative RMS error under
    1e-5.

    Runs on the host or an OpenCL device. Ports: input "in" (cf32), output "out" (cf32).

    Parameters
    ----------
    doppler
        The largest Doppler shift: the speed over the wavelength. (number in Hz, at least 1e-9; required)
    k
        The power of a direct path, which has no shift, over that of the others. (number, 0 to 1e9; optional)
    seed
        Chooses the paths; by default it follows from the block's name. (integer; optional)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "fading",
        doppler=doppler,
        k=k,
        seed=seed,
        name=name,
        device=device,
    )


def fft(
    size: _hints.Integer | None = None,
    *,
    window: str | None = None,
    beta: _hints.Number | None = None,
    symmetric: bool | None = None,
    shift: bool | None = None,
    inverse: bool | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Transforms each frame to its spectrum, or back.

    y[k] = Σ w[j]·x[j]·e^(−2πi·jk/size), as numpy.fft.fft; with inverse, e^(+2πi·jk/size) and divided by size, as
    ifft. shift applies fftshift to the output, or with inverse, ifftshift to the weighted input. Any size works,
    and powers of two are the fastest. A last, partial frame is dropped with a warning. The relative RMS error is
    under 1e-5.
    Takes f32 or cf32, as plain items or frames, and gives frames of cf32.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (cf32).

    Parameters
    ----------
    size
        Elements in a frame; needed unless the input is frames already. (integer, 0 to 16777216; optional)
    window
        Weights for each input frame: none, hann, hamming, blackman, blackman_harris, nuttall, flattop, bartlett
        or kaiser. (text; default none, live)
    beta
        Shape of the kaiser window; 0 stands for the default. (number, 0 to 700; default 8.6, live)
    symmetric
        The window ends as it begins, as numpy.hanning does, and is not one period. (boolean; default false,
        live)
    shift
        Frequency 0 is in the middle of the frame: of the output, or with inverse, of the input. (boolean;
        default false)
    inverse
        Transform from frequency to time, and divide by the size. (boolean; default false)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "fft",
        size=size,
        window=window,
        beta=beta,
        symmetric=symmetric,
        shift=shift,
        inverse=inverse,
        name=name,
        device=device,
    )


def fft_columns(
    rows: _hints.Integer,
    *,
    window: str | None = None,
    beta: _hints.Number | None = None,
    shift: bool | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Transforms the columns of some frames, as a radar does for Doppler shift.

    It gives what transpose and fft would, with less traffic to memory. So it also turns frames with a sample of
    each antenna into a spectrum for each. A last, partial matrix is dropped with a warning. The relative RMS
    error is under 1e-5.
    Takes frames of any type, and gives frames of cf32.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    rows
        Input frames in a matrix, and so the size of each transform. (integer, 1 to 16777216; required)
    window
        Weights for each column: none, hann, hamming, blackman, blackman_harris, nuttall, flattop, bartlett or
        kaiser. (text; default none, live)
    beta
        Shape of the kaiser window; 0 stands for the default. (number, 0 to 700; default 8.6, live)
    shift
        Frequency 0 is in the middle of each output frame. (boolean; default false)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "fft_columns",
        rows=rows,
        window=window,
        beta=beta,
        shift=shift,
        name=name,
        device=device,
    )


def file_sink(
    path: _hints.Path,
    *,
    container: _typing.Literal["auto", "raw", "wav", "gnuradio", "gnuradio_detached"] | None = None,
    append: bool | None = None,
    name: str | None = None,
) -> _Block:
    """Writes a raw, WAV, SigMF, .npy or CSV file, a pipe or standard output.

    Takes any item type and writes it unchanged: as WAV for .wav, as SigMF for
    .sigmf, .sigmf-data and .sigmf-meta, as numpy.save would for .npy, as a row an
    item for .csv and .tsv, and otherwise raw. The name of another format,
    such as .mat or .png, is refused. An existing file is replaced once there
    is an item for it, or the input has been read to a clean end.

    Runs on the host. Ports: input "in" (any).

    Parameters
    ----------
    path
        The file, or - for standard output. (path; required)
    container
        What surrounds the items. auto goes by the extension; wav on standard output feeds a player; gnuradio has
        the headers of GNU Radio's File Meta Sink, and gnuradio_detached puts them in PATH.hdr. (one of auto,
        raw, wav, gnuradio, gnuradio_detached; default auto)
    append
        Add to the end of a raw file, rather than replace it. (boolean; default false)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "file_sink",
        path=path,
        container=container,
        append=append,
        name=name,
    )


def file_source(
    path: _hints.Path,
    *,
    format: _hints.ItemType | None = None,
    rate: _hints.Number | None = None,
    frequency: _hints.Number | None = None,
    repeat: bool | None = None,
    swap_iq: bool | None = None,
    container: _typing.Literal["auto", "raw"] | None = None,
    name: str | None = None,
) -> _Block:
    """Reads a recording, a pipe or standard input.

    Reads raw, WAV, SigMF, NumPy's .npy, FLAC, BLUE, SDRangel's .sdriq and GNU Radio's
    metadata files, also inside gzip, bzip2, xz, zstd or zip.
    Gives the file's items in their stored type; 24-bit samples arrive as
    left-justified i32, and several channels as a vector. Type, rate and frequency
    come from the header, or from the file's name (g001_433.92M_250k.cu8).
    SigMF captures and annotations, and GNU Radio's tags, become labels.

    Runs on the host. Ports: output "out" (any).

    Parameters
    ----------
    path
        The file, or - for standard input. (path; required)
    format
        Item type, where the file's name or header does not tell it. (item type; optional)
    rate
        Sample rate; overrides the file's own. (number in Hz, at least 0; optional)
    frequency
        Centre frequency; overrides the file's own. (number in Hz; optional)
    repeat
        Start again at the end, for ever. (boolean; default false)
    swap_iq
        The file has Q before I. (boolean; default false)
    container
        raw takes every byte as part of an item: it reads no header and unpacks nothing. (one of auto, raw;
        default auto)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "file_source",
        path=path,
        format=format,
        rate=rate,
        frequency=frequency,
        repeat=repeat,
        swap_iq=swap_iq,
        container=container,
        name=name,
    )


def fir(
    taps: _hints.Table,
    *,
    decimate: _hints.Integer | None = None,
    interpolate: _hints.Integer | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Filters by a list of taps or a design, and may decimate or interpolate.

    y[k] = Σ h[j]·x[kD − j] from zero state, which gives ceil(N/D) items. With interpolate, L − 1 zeros first
    follow each item; a design is then made for L times the rate, with L times the gain, while a list is used as
    it is. A design whose pass band the decimation would fold is refused. Takes f32 or cf32, or frames of them
    with a channel in each element, and gives cf32 if the items or the taps are complex. A NaN reaches only the
    outputs whose taps cover it. Relative RMS error under 1e-5.

    Runs on the host or an OpenCL device. Ports: input "in" (f32 or cf32, or frames of them), output "out" (cf32
    if the items or the taps are complex, and otherwise f32).

    Parameters
    ----------
    taps
        A list of real or complex taps, or a design such as {lowpass: 100k, transition: 20k}. (list or design;
        required, live)
    decimate
        Keep one output in this many. (integer, 1 to 16777216; default 1, live)
    interpolate
        Raise the rate by this factor before filtering. (integer, 1 to 65536; default 1)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "fir",
        taps=taps,
        decimate=decimate,
        interpolate=interpolate,
        name=name,
        device=device,
    )


def fm_audio(
    signal: _typing.Literal["auto", "iq", "audio"] | None = None,
    *,
    name: str | None = None,
) -> _Block:
    """Gives an FM channel's audio, from IQ or from audio that is already demodulated.

    For IQ, y[n] = arg(x[n]·conj(x[n−1])), as from fm_demod. For audio, y is the real part, or the imaginary part
    where that is more than twice as loud. IQ fills the complex plane, while audio, in one channel or the same in
    two, lies near a line through 0: auto tells them apart by the last 20 ms. Takes cf32 and gives f32.

    Runs on the host. Ports: input "in" (cf32), output "out" (f32).

    Parameters
    ----------
    signal
        What the input is. State audio for two channels that differ and are about as loud. (one of auto, iq,
        audio; default auto, live)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "fm_audio",
        signal=signal,
        name=name,
    )


def fm_demod(
    gain: _hints.Number | None = None,
    *,
    deviation: _hints.Number | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Demodulates FM and FSK.

    y[n] = gain·arg(x[n]·conj(x[n−1])), with arg(0) = 0, also for the first item. Give gain, or deviation for a
    gain of rate/(2π·deviation); with neither the gain is 1. Takes cf32 and gives f32, or frames of them with a
    channel in each element. Relative RMS error under 1e-6.

    Runs on the host or an OpenCL device. Ports: input "in" (cf32), output "out" (f32).

    Parameters
    ----------
    gain
        Output for one radian an item; by default 1. (number; optional, live)
    deviation
        The offset from the centre that gives an output of 1. (number in Hz, at least 0; optional, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "fm_demod",
        gain=gain,
        deviation=deviation,
        name=name,
        device=device,
    )


def fm_mod(
    deviation: _hints.Number,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Modulates FM and FSK.

    y[n] = e^(2πi·deviation·(x[0] + … + x[n])/rate), which fm_demod with the same deviation undoes. The phase is
    a 64-bit integer, and a NaN leaves it as it was. Takes f32 and gives cf32. Relative RMS error under 1e-6.

    Runs on the host or an OpenCL device. Ports: input "in" (f32), output "out" (cf32).

    Parameters
    ----------
    deviation
        The offset from the centre for an input of 1. (number in Hz; required, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "fm_mod",
        deviation=deviation,
        name=name,
        device=device,
    )


def framer(
    preamble: str | None = None,
    *,
    postamble: str | None = None,
    length_bits: _hints.Integer | None = None,
    length_at: _hints.Integer | None = None,
    length_copies: _hints.Integer | None = None,
    length_order: _typing.Literal["msb", "lsb"] | None = None,
    length_unit: _hints.Integer | None = None,
    length_add: _hints.Integer | None = None,
    header_bits: _hints.Integer | None = None,
    bits: _hints.Integer | None = None,
    order: _typing.Literal["msb", "lsb"] | None = None,
    pack: bool | None = None,
    header_only: bool | None = None,
    rate: _hints.Number | None = None,
    name: str | None = None,
) -> _Block:
    """Sends each packet as bits, after a preamble and a header with its length.

    A frame is the preamble, the header, the packet and the postamble. It is labelled as a burst, whose
    burst_start has the packet's metadata, and nothing lies between two. A length that the header cannot state
    fails the run. Gives u8. deframer undoes it.

    Runs on the host. Ports: input "in" (messages: Packets of u8, or text), output "out" (u8).

    Parameters
    ----------
    preamble
        Bits that begin a frame, the sync word among them: hexadecimal as 0x2DD4, or binary as 0b0111. (text;
        optional)
    postamble
        Bits that end it, such as enough to empty a filter. (text; optional)
    length_bits
        Bits in the header's length field; none when absent. (integer, 0 to 32; optional)
    length_at
        Bits of the header before that field. (integer, 0 to 65536; optional)
    length_copies
        How often the field is sent. The copies must agree. (integer, 1 to 16; default 1)
    length_order
        Which bit of the field comes first. (one of msb, lsb; default msb)
    length_unit
        Bits of payload for each count of the field. (integer, 1 to 65536; default 8)
    length_add
        Units that the payload has beyond the count, such as 2 for a CRC-16 that is not counted. (integer, -65536
        to 65536; optional)
    header_bits
        Bits in the whole header; when absent, it ends with the length. (integer, 0 to 65536; optional)
    bits
        Bits in an item of a packet. (integer, 1 to 8; default 8)
    order
        Which bit of such an item comes first. (one of msb, lsb; default msb)
    pack
        Give bytes, in the same order, with zeros to complete the last of a frame. (boolean; default false)
    header_only
        Leave the packet out, for a header that is coded or modulated apart. (boolean; default false)
    rate
        Items a second. (number in Hz, at least 0; optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "framer",
        preamble=preamble,
        postamble=postamble,
        length_bits=length_bits,
        length_at=length_at,
        length_copies=length_copies,
        length_order=length_order,
        length_unit=length_unit,
        length_add=length_add,
        header_bits=header_bits,
        bits=bits,
        order=order,
        pack=pack,
        header_only=header_only,
        rate=rate,
        name=name,
    )


def frequency_sync(
    baud: _hints.Number,
    *,
    rolloff: _hints.Number | None = None,
    range: _hints.Number | None = None,
    name: str | None = None,
) -> _Block:
    """Moves a signal to the centre of its stream, by the shape of its spectrum.

    It serves any PSK or QAM, before the matched filter, and needs no symbol clock and no set level. Its first
    correction comes within about 500 symbols of the signal's start. It ends within about 1% of baud, which
    costas or equalizer then removes. It retunes only when it is sure, and not in noise. Each step has a label
    retune, with which those two keep their lock. Takes and gives cf32.

    Runs on the host. Ports: input "in" (cf32), output "out" (cf32).

    Parameters
    ----------
    baud
        Symbols a second. (number in Bd, at least 1e-3; required, live)
    rolloff
        The pulses' excess bandwidth. (number, 0.05 to 1; default 0.35, live)
    range
        The largest offset; by default half of baud and a twentieth of the rate. (number in Hz, at least 0;
        optional, live)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "frequency_sync",
        baud=baud,
        rolloff=rolloff,
        range=range,
        name=name,
    )


def function(
    name_: _typing.Any,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Applies a function, such as a square root or a cosine, to each element.

    y = f(x). Outside the function's domain it gives NaN.
    Takes f32 or f64. Unlike opencl_map it also runs on the host.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    name_
        The function. Angles are in radians, log is to the base e, and trunc cuts fractions off. (one of sqrt,
        exp, log, log10, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, trunc; required)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "function",
        name_=name_,
        name=name,
        device=device,
    )


def gate(
    *,
    name: str | None = None,
) -> _Block:
    """Passes a stream's items while another says so, and drops the rest.

    It gives x[n] for each n where control[n] is not 0. The rate is kept as that of the items passed, and labels
    are dropped. Takes any type.

    Runs on the host. Ports: input "in" (any), input "control" (f32), output "out" (any).

    Parameters
    ----------
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "gate",
        name=name,
    )


def hdlc_deframer(
    crc: _typing.Any = None,
    *,
    shortest: _hints.Integer | None = None,
    longest: _hints.Integer | None = None,
    name: str | None = None,
) -> _Block:
    """Makes a packet of each HDLC frame that has the right CRC.

    The CRC is taken off, and frames with a wrong one are counted as failed. The metadata has end, the index of
    the bit after the closing flag. Takes bits as u8; put diff_decode before it for NRZI.

    Runs on the host. Ports: input "in" (u8), output "out" (messages: Packets of u8).

    Parameters
    ----------
    crc
        As in crc_check, or none. (CRC; default CRC-16/X-25)
    shortest
        The fewest bytes in a frame, without its CRC. (integer, at least 1; default 2)
    longest
        The most. (integer, 1 to 67108864; default 4096)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "hdlc_deframer",
        crc=crc,
        shortest=shortest,
        longest=longest,
        name=name,
    )


def hdlc_framer(
    crc: _typing.Any = None,
    *,
    flags_before: _hints.Integer | None = None,
    flags_after: _hints.Integer | None = None,
    rate: _hints.Number | None = None,
    name: str | None = None,
) -> _Block:
    """Sends each packet as the bits of an HDLC frame.

    A frame is flags (01111110), the packet and its CRC with the lowest bit of each byte first and a 0 after
    every five 1s, and flags again. It is labelled as a burst. Gives u8; follow it with diff_encode for NRZI.

    Runs on the host. Ports: input "in" (messages: Packets of u8, or text), output "out" (u8).

    Parameters
    ----------
    crc
        As in crc_append, or none. (CRC; default CRC-16/X-25)
    flags_before
        Flags before a frame, on which a receiver can lock. (integer, 1 to 1000000; default 1)
    flags_after
        Flags after it. (integer, 1 to 1000000; default 1)
    rate
        Bits a second. (number in Hz, at least 0; optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "hdlc_framer",
        crc=crc,
        flags_before=flags_before,
        flags_after=flags_after,
        rate=rate,
        name=name,
    )


def head(
    items: _hints.Integer,
    *,
    name: str | None = None,
) -> _Block:
    """Passes the first items of a stream and then ends.

    y[n] = x[n] for n < items. A source stops once all its readers have ended.
    Takes any type, and copies nothing.

    Runs on the host. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    items
        How many items pass. (integer; required)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "head",
        items=items,
        name=name,
    )


def hilbert(
    count: _hints.Integer | None = None,
    *,
    attenuation: _hints.Number | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Turns a real stream into a complex one with only its positive frequencies.

    y[n] = x[n − d] + i·H(x)[n − d], where H is the Hilbert transform and d = (count − 1)/2, so a cosine becomes
    e^(iωn). With the defaults, negative frequencies are 60 dB down from 3% of the rate to 47%. Takes f32 and
    gives cf32. Relative RMS error under 1e-5.

    Runs on the host or an OpenCL device. Ports: input "in" (f32), output "out" (cf32).

    Parameters
    ----------
    count
        An odd number of taps; more reach nearer to 0 Hz and half the rate. (integer, 3 to 1048575; default 65,
        live)
    attenuation
        How far negative frequencies are lowered. (number in dB, 21 to 200; default 60, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "hilbert",
        count=count,
        attenuation=attenuation,
        name=name,
        device=device,
    )


def hysteresis(
    low: _hints.Number | None = None,
    *,
    high: _hints.Number | None = None,
    initial: _hints.Number | None = None,
    name: str | None = None,
) -> _Block:
    """Tells where a stream is high, with two levels so that noise does not make it chatter.

    y becomes 1 where x > high and 0 where x < low, and otherwise stays as it was. Takes and gives f32.

    Runs on the host. Ports: input "in" (f32), output "out" (f32).

    Parameters
    ----------
    low
        The level below which it gives 0. (number; default 0, live)
    high
        The level above which it gives 1. (number; default 0, live)
    initial
        What it gives until a level is passed. (number; default 0)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "hysteresis",
        low=low,
        high=high,
        initial=initial,
        name=name,
    )


def iir(
    sections: _hints.Table | None = None,
    *,
    lowpass: _hints.Number | None = None,
    highpass: _hints.Number | None = None,
    notch: _hints.Number | None = None,
    peak: _hints.Number | None = None,
    order: _hints.Integer | None = None,
    bandwidth: _hints.Number | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Filters by biquad sections, given or designed.

    Each section is a0·y[n] = b0·x[n] + b1·x[n−1] + b2·x[n−2] − a1·y[n−1] − a2·y[n−2], as in
    scipy.signal.sosfilt. Give one of sections, lowpass and highpass (Butterworth), notch and peak. Takes f32 or
    cf32, or frames of them with a channel in each element. After a NaN or an infinity it starts again from zero
    state. Relative RMS error under 1e-6.

    Runs on the host or an OpenCL device. Ports: input "in" (f32 or cf32, or frames of them), output "out" (The
    input's type).

    Parameters
    ----------
    sections
        A list of [b0, b1, b2, a0, a1, a2], as SciPy's output='sos' gives. (list; optional, live)
    lowpass
        Where a Butterworth low pass is 3 dB down. (number in Hz; optional, live)
    highpass
        Where a Butterworth high pass is 3 dB down. (number in Hz; optional, live)
    notch
        A frequency to remove. (number in Hz; optional, live)
    peak
        A frequency to keep. (number in Hz; optional, live)
    order
        Of lowpass or highpass; by default 2. (integer, 1 to 64; optional)
    bandwidth
        Between the 3 dB points of notch or peak; by default a thirtieth of the frequency. (number in Hz, at
        least 0; optional, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "iir",
        sections=sections,
        lowpass=lowpass,
        highpass=highpass,
        notch=notch,
        peak=peak,
        order=order,
        bandwidth=bandwidth,
        name=name,
        device=device,
    )


def imag(
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Gives the imaginary part of each element.

    y = im.
    Takes any complex type but cu8, and gives its real type.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "imag",
        name=name,
        device=device,
    )


def image_sink(
    path: _hints.Path,
    *,
    title: str | None = None,
    scale: _typing.Literal["auto", "linear", "db"] | None = None,
    min: _hints.Number | None = None,
    max: _hints.Number | None = None,
    maps: _typing.Literal["max", "last"] | None = None,
    name: str | None = None,
) -> _Block:
    """Draws frames as the rows of a PNG picture, with axes and a colour scale.

    Takes frames of real numbers, or of complex floats, whose magnitude it shows. The
    axes are the frames' own, such as hertz and seconds. Memory is bounded: where
    several values fall on one pixel it shows the greatest, so no peak is hidden.
    The file is written when the run ends or is stopped, and every 5 s until then.

    Runs on the host. Ports: input "in" (any).

    Parameters
    ----------
    path
        The .png file, or - for standard output. (path; required)
    title
        Text above the picture. (text; optional, live)
    scale
        db takes real values as powers. auto is db for complex values, and for powers whose peak is over 20 dB
        above their median. (one of auto, linear, db; default auto, live)
    min
        The darkest colour's value, on that scale. When absent, it suits the values. (number; optional, live)
    max
        The brightest colour's value. When absent, the greatest. (number; optional, live)
    maps
        Where the frames form maps, such as range-Doppler pictures: each cell's greatest value in all of them, or
        the last whole map. (one of max, last; default max)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "image_sink",
        path=path,
        title=title,
        scale=scale,
        min=min,
        max=max,
        maps=maps,
        name=name,
    )


def integrate(
    items: _hints.Integer,
    *,
    how: _typing.Literal["sum", "mean", "max"] | None = None,
    rows: _hints.Integer | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Gives the sum, mean or maximum of each group of items, element by element.

    y = x.reshape(−1, items, rows·L).sum(axis=1), or mean or max; a NaN is the maximum. Memory is bounded however
    many items there are, and the relative RMS error is under 1e-6. A last, partial group is dropped with a
    warning.
    Takes any type, as plain items or frames; max only real ones. Sums of real integers are exact, in i64 or u64,
    and their means are f32, or from 32 bits on f64. Complex integers are scaled to cf32 as by convert.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    items
        How many items, or maps, give one. (integer, 1 to 1073741824; required)
    how
        What is found. (one of sum, mean, max; default sum)
    rows
        Frames in a map. Each is integrated with the same one of the next maps. (integer, 1 to 67108864; default
        1)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "integrate",
        items=items,
        how=how,
        rows=rows,
        name=name,
        device=device,
    )


def interleave(
    ports: _hints.Integer | None = None,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Takes an item from each input in turn.

    y[k·ports + i] = item k of input i, until the shortest input ends.
    Takes inputs of any one type.

    Runs on the host or an OpenCL device. Ports: output "out" (any).

    Parameters
    ----------
    ports
        How many inputs there are: in0, in1… (integer, 1 to 1024; default 2)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "interleave",
        ports=ports,
        name=name,
        device=device,
    )


def join_packets(
    ports: _hints.Integer | None = None,
    *,
    name: str | None = None,
) -> _Block:
    """Joins a packet from each input, end to end.

    The result has the labels and the metadata of all, and where entries share a name, the first input's. Takes
    packets of any one type.

    Runs on the host. Ports: output "out" (messages: Packets).

    Parameters
    ----------
    ports
        How many inputs there are: in0, in1… (integer, 1 to 64; default 2)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "join_packets",
        ports=ports,
        name=name,
    )


def keep_m_in_n(
    m: _hints.Integer,
    n: _hints.Integer,
    *,
    offset: _hints.Integer | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Keeps m of every n items.

    Of each block of n it keeps the items (offset + i) mod n for i < m, in their order. A last, partial block is
    dropped with a warning. Takes any type.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    m
        Items that are kept. (integer, 1 to 16777216; required, live)
    n
        Items in a block. (integer, 1 to 16777216; required, live)
    offset
        The first that is kept. (integer, 0 to 16777216; optional, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "keep_m_in_n",
        m=m,
        n=n,
        offset=offset,
        name=name,
        device=device,
    )


def keep_one_in_n(
    n: _hints.Integer,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Keeps the first of every n items.

    y[k] = x[k·n], which makes ceil(N/n) items of N. Nothing is filtered.
    Takes any type.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    n
        How many items give one. (integer, at least 1; required, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "keep_one_in_n",
        n=n,
        name=name,
        device=device,
    )


def kiss_deframer(
    command: bool | None = None,
    *,
    name: str | None = None,
) -> _Block:
    """Makes a packet of each KISS data frame in a stream of bytes.

    The metadata has port. Other frames, such as a TNC's settings, and any over 1 MiB are counted as skipped.
    Takes u8.

    Runs on the host. Ports: input "in" (u8), output "out" (messages: Packets of u8).

    Parameters
    ----------
    command
        Each frame begins with the byte that gives its port. True when absent; false is SLIP. (boolean; optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "kiss_deframer",
        command=command,
        name=name,
    )


def kiss_framer(
    port: _hints.Integer | None = None,
    *,
    command: bool | None = None,
    name: str | None = None,
) -> _Block:
    """Wraps each packet as a KISS frame.

    Takes and gives packets of u8; packets_to_stream joins them for a file. For a socket, packet_sink has this
    framing itself.

    Runs on the host. Ports: input "in" (messages: Packets), output "out" (messages: Packets).

    Parameters
    ----------
    port
        The TNC's port. (integer, 0 to 15; optional)
    command
        Begin each frame with the byte that gives its port. True when absent; false is SLIP. (boolean; optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "kiss_framer",
        port=port,
        command=command,
        name=name,
    )


def label_bursts(
    items: _hints.Integer,
    *,
    name: str | None = None,
) -> _Block:
    """Labels each run of so many items as a burst.

    The first has burst_start and the last burst_end, in the place of any that the stream had. Takes any type,
    and copies nothing.

    Runs on the host. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    items
        Items in a burst. A change begins with the next burst. (integer, at least 1; required, live)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "label_bursts",
        items=items,
        name=name,
    )


def labels_to_messages(
    keys: _hints.Table | None = None,
    *,
    values_only: bool | None = None,
    name: str | None = None,
) -> _Block:
    """Sends a stream's labels as messages.

    Each has the label's index, key and value. Takes any type, and leaves items on a device where they are.

    Runs on the host. Ports: input "in" (any), output "out" (messages: Labels, or their values).

    Parameters
    ----------
    keys
        The labels to send; all when absent. (list; optional, live)
    values_only
        Send only each label's value, as a parameter takes it. (boolean; default false)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "labels_to_messages",
        keys=keys,
        values_only=values_only,
        name=name,
    )


def ldpc_decode(
    alist: _hints.Path,
    *,
    systematic: _typing.Literal["first", "last"] | None = None,
    generator: bool | None = None,
    iterations: _hints.Integer | None = None,
    output: _typing.Literal["data", "codeword"] | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Decodes the LDPC code of an alist file from soft bits.

    Give it the parameters of ldpc_encode. Soft bits are positive for 0, and of any scale; 0 and NaN say nothing.
    A codeword whose checks do not hold after the last iteration gives its likeliest bits, is counted as failed,
    and is labelled decode_failed on its first bit. Host and device give the same result.

    Runs on the host or an OpenCL device. Ports: input "in" (f32: Soft bits, positive for 0), output "out" (u8:
    Bits).

    Parameters
    ----------
    alist
        The parity-check matrix, in MacKay's alist format. (path; required)
    systematic
        Where a codeword has its data bits: first, as in DVB-S2 and Wi-Fi, or last, as in GNU Radio. (one of
        first, last; default first)
    generator
        The file is a generator matrix that begins with the identity. Its checks are dense, so it decodes less
        well. (boolean; default false)
    iterations
        The most for a codeword, which stops as soon as its checks hold. (integer, 1 to 1000; default 50)
    output
        Whether it gives the data bits, or all. (one of data, codeword; default data)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "ldpc_decode",
        alist=alist,
        systematic=systematic,
        generator=generator,
        iterations=iterations,
        output=output,
        name=name,
        device=device,
    )


def ldpc_encode(
    alist: _hints.Path,
    *,
    systematic: _typing.Literal["first", "last"] | None = None,
    generator: bool | None = None,
    name: str | None = None,
) -> _Block:
    """Encodes bits with the LDPC code of an alist file.

    The file is a parity-check matrix of n columns, up to 131,072. Each k bits give n, where k is n less the
    matrix's rank. The data bits come first in a codeword wherever the matrix allows. A last, partial codeword is
    completed with zeros.

    Runs on the host. Ports: input "in" (u8: Bits), output "out" (u8: Coded bits).

    Parameters
    ----------
    alist
        The parity-check matrix, in MacKay's alist format. (path; required)
    systematic
        Where a codeword has its data bits: first, as in DVB-S2 and Wi-Fi, or last, as in GNU Radio. (one of
        first, last; default first)
    generator
        The file is a generator matrix that begins with the identity. Its checks are dense, so it decodes less
        well. (boolean; default false)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "ldpc_encode",
        alist=alist,
        systematic=systematic,
        generator=generator,
        name=name,
    )


def leaky_queue(
    buffer: _hints.Integer | None = None,
    *,
    name: str | None = None,
) -> _Block:
    """Drops items rather than wait for a slow reader.

    Put it before whatever may stall, and the other branches neither wait nor lose anything. Once its buffer is
    full it drops until half is free. Drops become gap labels, and are counted and reported. The latest rate and
    frequency hold, and the time moves on.
    Takes any type.

    Runs on the host. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    buffer
        Items that are kept while its readers are behind; by default about two seconds. (integer, at least 0;
        optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "leaky_queue",
        buffer=buffer,
        name=name,
    )


def lfsr_source(
    polynomial: _typing.Any,
    *,
    seed: _hints.Integer | None = None,
    period: _hints.Integer | None = None,
    bits: _hints.Integer | None = None,
    order: _typing.Literal["msb", "lsb"] | None = None,
    output: _hints.Table | None = None,
    rate: _hints.Number | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Gives the endless sequence of a linear feedback shift register.

    The new bit is s[n] = s[n−k] ⊕ …, for each exponent k of the polynomial. The output is the last stage, so it
    starts with the seed, highest bit first. Gives u8. This is PRBS9:

    Runs on the host or an OpenCL device. Ports: output "out" (u8).

    Parameters
    ----------
    polynomial
        The stages whose XOR is fed back: [17, 12], x^17 + x^12 + 1, or 0x21001. Stage k holds the bit of k steps
        ago. (polynomial; required)
    seed
        The stages at the start, with stage 1 as the lowest bit. By default all are 1, or in a self-synchronising
        scrambler 0. (integer; optional)
    period
        Items after which the register returns to its seed; never when absent. (integer, at least 0; optional)
    bits
        Bits in an item. (integer, 1 to 8; default 1)
    order
        Which bit of an item comes first. (one of msb, lsb; default msb)
    output
        The stages whose XOR is the sequence; the last when absent. Stage 0 is the new bit. (list; optional)
    rate
        Items a second. (number in Hz, at least 0; optional)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "lfsr_source",
        polynomial=polynomial,
        seed=seed,
        period=period,
        bits=bits,
        order=order,
        output=output,
        rate=rate,
        name=name,
        device=device,
    )


def lookup(
    table: _hints.Table,
    *,
    format: _hints.ItemType | None = None,
    width: _hints.Integer | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Replaces each number with its entry in a table.

    y = table[x mod the number of entries], with x taken as unsigned. The values are not scaled, and a complex
    one is written [re, im]. Takes plain integers of up to 32 bits, and gives any type.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    table
        The entries, one after another. (list; required, live)
    format
        The output's type; the input's when absent. (item type; optional)
    width
        Items in an entry, as for the chips of a spreading code. (integer, 1 to 1048576; default 1)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "lookup",
        table=table,
        format=format,
        width=width,
        name=name,
        device=device,
    )


def magnitude(
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Gives the magnitude of each element.

    y = sqrt(re² + im²), or the absolute value of a real. In cf32 the squares hold magnitudes from 1e-19 to 1e19.
    Takes f32, f64, cf32 or cf64, and gives reals of the same precision.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "magnitude",
        name=name,
        device=device,
    )


def matrix_multiply(
    matrix: _hints.Table | None = None,
    *,
    items: _hints.Integer | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Multiplies each frame by a matrix, as a beamformer does.

    y = x @ matrix.T, for M rows of L values. With items and no matrix, the input matrix brings a frame of M·L
    for each items frames, and a last, partial group is dropped with a warning. The relative RMS error is under
    1e-5.
    Takes frames of L of any type, and gives frames of M, which are complex if the input or the matrix is. A real
    integer keeps its value, in f32 or from 32 bits on in f64, and a complex one is scaled to cf32 as by convert.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    matrix
        A row for each element of the output, with a value for each of the input. (list; optional, live)
    items
        With no matrix: the input matrix brings one as a frame, row by row, for each so many frames. (integer, 0
        to 67108864; optional)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "matrix_multiply",
        matrix=matrix,
        items=items,
        name=name,
        device=device,
    )


def message_best(
    score: str,
    *,
    group: str | None = None,
    name: str | None = None,
) -> _Block:
    """Keeps the best message of each group, as the last step of a search.

    When its input ends, it sends the message with the greatest score in each group, in the order of the groups.
    Both are expressions, as in message_map. There may be 65,536 groups.

    Runs on the host. Ports: input "in" (messages), output "out" (messages).

    Parameters
    ----------
    score
        An expression of the message x. The greatest is the best. (text; required)
    group
        An expression that gives the number of a message's group. (text; default 0)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "message_best",
        score=score,
        group=group,
        name=name,
    )


def message_map(
    expr: str | None = None,
    *,
    when: str | None = None,
    args: _hints.Entries | None = None,
    name: str | None = None,
) -> _Block:
    """Computes a new message from each, or picks some out.

    The message is x, in the expression language of topology files, without ${ }. A complex number has x.re and
    x.im, a label x.index, x.key and x.value, and a packet x.type, x.items, x.metadata and x.labels. A message
    for which an expression fails is dropped with a warning, and counted as failed.

    Runs on the host. Ports: input "in" (messages), output "out" (messages).

    Parameters
    ----------
    expr
        The message to send; the one that came when absent. (text; optional, live)
    when
        A condition. Messages that do not meet it are dropped. (text; optional, live)
    args
        Values for the other names in the expressions. (mapping; optional, live)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "message_map",
        expr=expr,
        when=when,
        args=args,
        name=name,
    )


def message_print(
    path: _hints.Path | None = None,
    *,
    prefix: str | None = None,
    name: str | None = None,
) -> _Block:
    """Writes each message as a line.

    Text is written as it is, and all else as JSON, in the forms that message_map sees. A number that is not
    finite is written as text.

    Runs on the host. Ports: input "in" (messages).

    Parameters
    ----------
    path
        The file, or - for standard output. (path; default -)
    prefix
        Text to start each line with. (text; optional, live)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "message_print",
        path=path,
        prefix=prefix,
        name=name,
    )


def message_strobe(
    value: _typing.Any = None,
    *,
    values: _hints.Table | None = None,
    period: _hints.Duration | None = None,
    jitter: _hints.Duration | None = None,
    count: _hints.Integer | None = None,
    name: str | None = None,
) -> _Block:
    """Sends a message at once, and then every period by the wall clock.

    Text that spells a number or a boolean is sent as one.

    Runs on the host. Ports: output "out" (messages).

    Parameters
    ----------
    value
        The message. Give this or values. (any; optional, live)
    values
        Messages to send in turn, over and over. (list; optional, live)
    period
        The time between two. (duration, at least 1us; default 1s, live)
    jitter
        The standard deviation of that time, which is then drawn anew for each. (duration; optional, live)
    count
        How many to send; endless when absent. (integer, at least 0; optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "message_strobe",
        value=value,
        values=values,
        period=period,
        jitter=jitter,
        count=count,
        name=name,
    )


def mixer(
    frequency: _hints.Number,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Shifts a stream in frequency.

    y[n] = x[n]·e^(2πi·frequency·n/rate). The phase is a 64-bit integer, so it does not drift, and it is
    continuous when the frequency changes. To tune to a signal 250 kHz above the centre, mix by −250 kHz: the
    stream's centre frequency then rises by as much. A frequency beyond half the rate is refused. Takes cf32 or
    f32, and gives cf32. Relative RMS error under 1e-6.

    Runs on the host or an OpenCL device. Ports: input "in" (cf32 or f32), output "out" (cf32).

    Parameters
    ----------
    frequency
        How far the spectrum moves up; negative moves it down. (number in Hz; required, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "mixer",
        frequency=frequency,
        name=name,
        device=device,
    )


def moving_average(
    length: _hints.Integer,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Averages the latest items.

    y[n] = (x[n] + … + x[n − length + 1])/length, from zero state. Nothing is ever subtracted from a running sum,
    so it does not drift, and a NaN or a huge item is forgotten after length items. Takes f32 or cf32, or frames
    of them with a channel in each element, which are averaged as by fir. Relative RMS error under 1e-5.

    Runs on the host or an OpenCL device. Ports: input "in" (f32 or cf32, or frames of them), output "out" (The
    input's type).

    Parameters
    ----------
    length
        How many items are averaged. (integer, 1 to 16777216; required, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "moving_average",
        length=length,
        name=name,
        device=device,
    )


def multiply(
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Multiplies two streams.

    y = a·b, until the shorter input ends. Integers saturate, which is counted in clipped.
    Takes two inputs of one type: floats, real or complex, or real integers.

    Runs on the host or an OpenCL device. Ports: input "a" (any), input "b" (any), output "out" (any).

    Parameters
    ----------
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "multiply",
        name=name,
        device=device,
    )


def multiply_const(
    value: _hints.Complex,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Multiplies a stream by a constant.

    y = value·x. On frames of floats, value may be a table with one for each element; two complex channels need
    it as [[re, im], [re, im]]. Integers need a whole value, and saturate, which is counted in clipped.
    Takes floats, real or complex, and real integers.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    value
        The factor: a number, [re, im] for a complex stream, or a list with one for each element of a frame.
        (complex; required, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "multiply_const",
        value=value,
        name=name,
        device=device,
    )


def multiply_rows(
    table: _hints.Table | None = None,
    *,
    rows: _hints.Integer | None = None,
    conjugate: _typing.Literal["none", "table", "input"] | None = None,
    ifft: bool | None = None,
    items: _hints.Integer | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Multiplies each frame by each row of a table.

    Each frame gives M: y[m] = x·table[m], element by element. With rows, each map gives M maps. The relative RMS
    error is under 1e-5.
    Takes frames of any type, and gives frames that are complex if the input or the table is. A real integer
    keeps its value, in f32 or from 32 bits on in f64, and a complex one is scaled to cf32 as by convert.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    table
        Rows as long as a frame. (list; optional, live)
    rows
        Frames in a map. Each map gives one for each row of the table. (integer, 1 to 67108864; default 1)
    conjugate
        Which factor is conjugated first. (one of none, table, input; default none)
    ifft
        Give the inverse transform of each product, as cf32, which is faster than an fft block after this one.
        (boolean; default false)
    items
        With no table: the input table brings one, as a map or else a single frame, for each so many maps.
        (integer, 0 to 67108864; optional)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "multiply_rows",
        table=table,
        rows=rows,
        conjugate=conjugate,
        ifft=ifft,
        items=items,
        name=name,
        device=device,
    )


def noise(
    rms: _hints.Number,
    *,
    seed: _hints.Integer | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Adds white Gaussian noise.

    y = x + w, where the mean of |w|² is rms². The noise depends only on seed and the element's place, so a run
    repeats, and devices agree to a relative RMS error under 1e-5. Two blocks are independent unless they are
    given one seed. Takes f32 or cf32, or frames of them.

    Runs on the host or an OpenCL device. Ports: input "in" (f32 or cf32, or frames of them), output "out" (The
    input's type).

    Parameters
    ----------
    rms
        The noise's RMS value: 0.1 is 20 dB below a signal of magnitude 1. (number, 0 to 1e30; required, live)
    seed
        Chooses the noise; by default it follows from the block's name. (integer; optional)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "noise",
        rms=rms,
        seed=seed,
        name=name,
        device=device,
    )


def not_(
    bits: _hints.Integer | None = None,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Flips bits.

    It flips the lowest bit of each element, so 0 and 1 change places, or as many as bits says. Takes any real
    integers.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    bits
        How many of the low bits to flip. (integer, 1 to 64; default 1)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "not",
        bits=bits,
        name=name,
        device=device,
    )


def null_sink(
    *,
    name: str | None = None,
) -> _Block:
    """Discards a stream.

    Items on a device stay there.
    Takes any type.

    Runs on the host. Ports: input "in" (any).

    Parameters
    ----------
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "null_sink",
        name=name,
    )


def ofdm_demod(
    size: _hints.Integer | None = None,
    *,
    prefix: _hints.Integer | None = None,
    carriers: _typing.Any = None,
    pilots: _typing.Any = None,
    pilot_symbols: _typing.Any = None,
    sync: _typing.Any = None,
    symbols: _hints.Integer | None = None,
    constellation: _typing.Any = None,
    output: _typing.Literal["symbols", "soft"] | None = None,
    range: _hints.Number | None = None,
    name: str | None = None,
) -> _Block:
    """Receives OFDM frames, and gives the symbols on their data carriers.

    It undoes ofdm_mod. The sync words give the time, the frequency and the channel, and the pilots follow the
    carrier and the sample clock. Given the constellation, its decisions help with both and follow the channel
    too. It can then give soft bits, each weighted by its carrier's gain, which a decoder needs where there are
    echoes. A frame ends after symbols, or where the next begins, and is labelled as a burst. Its first item has
    a preamble label with index, frequency and snr; the time; and the input's latest labels. Carriers are
    numbered from the centre, so the lowest is −size/2. carriers, pilots and pilot_symbols are each a list, or a
    list of lists that successive OFDM symbols take in turn, from the start in each frame. By default they are
    802.11a's, widened with size. Takes cf32 at any level.

    Runs on the host. Ports: input "in" (cf32), output "out" (cf32, or f32 for soft bits).

    Parameters
    ----------
    size
        The size of the transform, which is even. (integer, 8 to 32768; default 64)
    prefix
        Items in the cyclic prefix; by default a quarter of size. (integer, 0 to 32768; optional)
    carriers
        Those that carry data, in its order. (list or lists; optional)
    pilots
        Those that carry known symbols; [] for none. (list or lists; optional)
    pilot_symbols
        What the pilots carry. (list or lists; optional)
    sync
        The OFDM symbols that start a frame: 802.11a, or lists of size values from the lowest carrier up. The
        first must leave every other carrier empty. By default two pseudo-random ones. (list or name; optional)
    symbols
        OFDM symbols of data in a frame, at most. (integer, 1 to 1048576; default 32)
    constellation
        That of all the data, as for symbol_map, if it is known. (list or name; optional)
    output
        What it gives; soft bits are as from symbol_demap with max_log. (one of symbols, soft; default symbols)
    range
        The largest carrier offset; by default a twentieth of the rate. A smaller one is faster. (number in Hz,
        at least 0; optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "ofdm_demod",
        size=size,
        prefix=prefix,
        carriers=carriers,
        pilots=pilots,
        pilot_symbols=pilot_symbols,
        sync=sync,
        symbols=symbols,
        constellation=constellation,
        output=output,
        range=range,
        name=name,
    )


def ofdm_mod(
    size: _hints.Integer | None = None,
    *,
    prefix: _hints.Integer | None = None,
    carriers: _typing.Any = None,
    pilots: _typing.Any = None,
    pilot_symbols: _typing.Any = None,
    sync: _typing.Any = None,
    symbols: _hints.Integer | None = None,
    gain: _hints.Number | None = None,
    name: str | None = None,
) -> _Block:
    """Puts symbols on the carriers of OFDM frames.

    A frame is the sync words and then OFDM symbols of data and pilots. Each is gain·Σ X[k]·e^(2πikn/size), after
    a cyclic prefix. A frame ends early at a label burst_end or at the stream's end, where the carriers that are
    left stay empty. Carriers are numbered from the centre, so the lowest is −size/2. carriers, pilots and
    pilot_symbols are each a list, or a list of lists that successive OFDM symbols take in turn, from the start
    in each frame. By default they are 802.11a's, widened with size. Takes and gives cf32, to a relative RMS
    error under 1e-6.

    Runs on the host. Ports: input "in" (cf32), output "out" (cf32).

    Parameters
    ----------
    size
        The size of the transform, which is even. (integer, 8 to 32768; default 64)
    prefix
        Items in the cyclic prefix; by default a quarter of size. (integer, 0 to 32768; optional)
    carriers
        Those that carry data, in its order. (list or lists; optional)
    pilots
        Those that carry known symbols; [] for none. (list or lists; optional)
    pilot_symbols
        What the pilots carry. (list or lists; optional)
    sync
        The OFDM symbols that start a frame: 802.11a, or lists of size values from the lowest carrier up. The
        first must leave every other carrier empty. By default two pseudo-random ones. (list or name; optional)
    symbols
        OFDM symbols of data in a frame, at most. (integer, 1 to 1048576; default 32)
    gain
        By default the one that gives a mean power of 1 from symbols with that power. (number, 0 to 1e9;
        optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "ofdm_mod",
        size=size,
        prefix=prefix,
        carriers=carriers,
        pilots=pilots,
        pilot_symbols=pilot_symbols,
        sync=sync,
        symbols=symbols,
        gain=gain,
        name=name,
    )


def opencl_kernel(
    source: _hints.Path | None = None,
    *,
    code: str | None = None,
    kernel: str | None = None,
    then: _hints.Table | None = None,
    binary: _hints.Path | None = None,
    args: _hints.Entries | None = None,
    state: _hints.Entries | None = None,
    scratch: _hints.Entries | None = None,
    counts: str | None = None,
    inputs: _hints.Table | None = None,
    outputs: _hints.Table | None = None,
    consume: _hints.Integer | None = None,
    produce: _hints.Integer | None = None,
    work_items: _typing.Any = None,
    history: _hints.Integer | None = None,
    ports: _hints.Entries | None = None,
    tail: _typing.Literal["drop", "pad"] | None = None,
    local_size: _typing.Any = None,
    defines: _hints.Entries | None = None,
    options: str | None = None,
    include: _hints.Table | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Runs your own OpenCL kernel over the stream.

    Ports come from the kernel's signature and carry its arguments' names: a global
    const T* is an input and a global T* an output. float2 is cf32, uchar2 cu8 and
    short2 ci16. Scalars named n_items and first_item are filled in for each launch.
    No work-item runs past the stream, so the kernel needs no bounds check.
    One that touches only its own item is fused with its neighbours.
    An image2d_t is a port too, with a row for each step. then adds further kernels,
    and counts lets each step write fewer items than produce.

    Runs on an OpenCL device.

    Parameters
    ----------
    source
        The .cl file, which may #include others. Give this or code. (path; optional, live)
    code
        The OpenCL C text itself. Give this or source. (text; optional, live)
    kernel
        The kernel's name; optional where the program has one. (text; optional, live)
    then
        Further kernels of the program, run in order over the same steps. Each is a name, or {kernel, work_items,
        local_size}. Arguments of the same name are shared. (list; optional, live)
    binary
        A compiled program or SPIR-V to run. The source then only declares the kernels. (path; optional, live)
    args
        Values by argument name: scalars, vectors, structs and samplers (a mapping), tables (a list) for pointers
        and images, and {local: ITEMS} for local memory. (mapping; optional, live)
    state
        {NAME: ITEMS}: zeroed device buffers that last from launch to launch. (mapping; optional)
    scratch
        {NAME: ITEMS}: device buffers with that many items a step, which last for one launch. (mapping; optional)
    counts
        The global uint* argument in which each step says how many of its produce items it wrote. Only those are
        passed on. (text; optional)
    inputs
        The arguments that are inputs, for a kernel that does not mark them const. (list; optional)
    outputs
        The arguments that are outputs; other ports are then inputs. (list; optional)
    consume
        Items that one step reads from each input. (integer, 1 to 1Gi; default 1)
    produce
        Items that one step writes to each output. (integer, 1 to 1Gi; default 1)
    work_items
        Work-items that one step runs: a number, a list with one for each dimension, or task for one work-item a
        launch. (any; default 1)
    history
        Earlier items that precede the new ones in each input; zeros at the start. (integer, 0 to 1Gi; optional)
    ports
        By port name, what a port has in the place of the block's own: {consume, produce, history, type}. With
        type, the kernel views the bytes of such a stream as its own type. (mapping; optional)
    tail
        Whether a last, partial step is dropped with a warning or padded with zeros. (one of drop, pad; default
        drop)
    local_size
        Work-items in a work-group, as a number or a list; chosen for the device when absent. (any; optional)
    defines
        Macros by name, as with -D. A value is a number, a name or an expression. (mapping; optional, live)
    options
        Build options, such as -cl-fast-relaxed-math. (text; optional, live)
    include
        Folders searched for an #include, after the including file's own. (list; optional)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "opencl_kernel",
        source=source,
        code=code,
        kernel=kernel,
        then=then,
        binary=binary,
        args=args,
        state=state,
        scratch=scratch,
        counts=counts,
        inputs=inputs,
        outputs=outputs,
        consume=consume,
        produce=produce,
        work_items=work_items,
        history=history,
        ports=ports,
        tail=tail,
        local_size=local_size,
        defines=defines,
        options=options,
        include=include,
        name=name,
        device=device,
    )


def opencl_map(
    expr: str,
    *,
    args: _hints.Entries | None = None,
    to: _hints.ItemType | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Applies one expression to each element, fused with its neighbours.

    y = expr, where x is the element, n its index, and other names come from args.
    Complex values add, multiply and divide as complex numbers. It takes any item
    type; the output's follows from the expression unless to says otherwise.

    Runs on an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    expr
        An expression in C's notation over the element x and its index n. Complex values follow complex
        arithmetic. (text; required, live)
    args
        Values by name: a number, [re, im], or a list that expr indexes. (mapping; optional, live)
    to
        The output's element type, where not the one that follows from expr. Integers are rounded and saturated,
        not scaled; what saturates is counted in clipped. (item type; optional)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "opencl_map",
        expr=expr,
        args=args,
        to=to,
        name=name,
        device=device,
    )


def or_(
    ports: _hints.Integer | None = None,
    *,
    value: _hints.Integer | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Gives the bitwise OR of its inputs, or of one input and a value.

    It ends with the shortest input. Takes any one type of real integers.

    Runs on the host or an OpenCL device. Ports: output "out" (any).

    Parameters
    ----------
    ports
        How many inputs there are: in0, in1… By default 2, or with value one, named in. (integer, 1 to 64;
        optional)
    value
        A constant operand. (integer; optional, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "or",
        ports=ports,
        value=value,
        name=name,
        device=device,
    )


def overlap(
    size: _hints.Integer,
    hop: _hints.Integer,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Gathers items into frames that overlap.

    Frame k ends with item (k + 1)·hop − 1, so the first begins size − hop items before the stream, in zeros.
    With a hop over the size, frame k begins with item k·hop. Items left over at the end are dropped with a
    warning.
    Takes any type: f32 becomes f32[size].

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    size
        Items in a frame. (integer, 1 to 67108864; required)
    hop
        Items from the start of one frame to that of the next. (integer, 1 to 67108864; required)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "overlap",
        size=size,
        hop=hop,
        name=name,
        device=device,
    )


def packet_sink(
    address: str,
    *,
    protocol: _typing.Literal["tcp", "udp"] | None = None,
    listen: bool | None = None,
    framing: _typing.Literal["raw", "kiss", "line", "length"] | None = None,
    drop: bool | None = None,
    name: str | None = None,
) -> _Block:
    """Sends packets to a server, or to every client.

    Takes packets of any type, and text. It waits while there is no client, and the slowest sets the pace. With
    drop it never waits: whole packets are dropped for a receiver that is 8 MiB behind, and counted as dropped,
    or as unheard while there is none. Over UDP each packet is a datagram, and one that listens answers whoever
    sent last.

    Runs on the host. Ports: input "in" (messages: Packets, or text).

    Parameters
    ----------
    address
        HOST:PORT. No host is loopback, and * every interface. (text; required)
    protocol
        The transport. (one of tcp, udp; default tcp)
    listen
        Serve any number of clients, rather than connect to a server. When absent, only a UDP source listens.
        (boolean; optional)
    framing
        What marks off a packet: nothing, a KISS data frame, CR LF or LF after it, or its length before it in 4
        bytes, highest first. (one of raw, kiss, line, length; default raw)
    drop
        Never wait: receivers may come and go, and a server that is absent is dialled until it answers. (boolean;
        default false)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "packet_sink",
        address=address,
        protocol=protocol,
        listen=listen,
        framing=framing,
        drop=drop,
        name=name,
    )


def packet_source(
    address: str,
    *,
    protocol: _typing.Literal["tcp", "udp"] | None = None,
    listen: bool | None = None,
    framing: _typing.Literal["raw", "kiss", "line", "length"] | None = None,
    name: str | None = None,
) -> _Block:
    """Receives packets from a socket.

    Gives packets of u8. With raw framing each is a datagram, or whatever bytes TCP has brought. It ends when a
    TCP server that it has connected to closes, and otherwise never. A packet_sink with the same address,
    protocol, listen and framing sends on the same connections.

    Runs on the host. Ports: output "out" (messages: Packets of u8).

    Parameters
    ----------
    address
        HOST:PORT. No host is loopback, and * every interface. (text; required)
    protocol
        The transport. (one of tcp, udp; default tcp)
    listen
        Serve any number of clients, rather than connect to a server. When absent, only a UDP source listens.
        (boolean; optional)
    framing
        What marks off a packet: nothing, a KISS data frame, CR LF or LF after it, or its length before it in 4
        bytes, highest first. (one of raw, kiss, line, length; default raw)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "packet_source",
        address=address,
        protocol=protocol,
        listen=listen,
        framing=framing,
        name=name,
    )


def packets_to_stream(
    format: _hints.ItemType,
    *,
    rate: _hints.Number | None = None,
    frequency: _hints.Number | None = None,
    bursts: bool | None = None,
    name: str | None = None,
) -> _Block:
    """Joins packets into a stream.

    Labels stay on their items, and a rate or frequency in the metadata that is not the stream's becomes a label.
    A stream of u8 also takes text and bytes. Any other message, or a packet of another type, fails the run.

    Runs on the host. Ports: input "in" (messages: Packets), output "out" (any).

    Parameters
    ----------
    format
        The packets' item type. (item type; required)
    rate
        Items a second, until a packet says otherwise. (number in Hz, at least 0; optional)
    frequency
        Centre frequency, until a packet says otherwise. (number in Hz; optional)
    bursts
        Label each packet's ends, where it has no such labels: burst_start, whose value is the metadata, and
        burst_end. (boolean; default false)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "packets_to_stream",
        format=format,
        rate=rate,
        frequency=frequency,
        bursts=bursts,
        name=name,
    )


def pad_packets(
    before: _hints.Table | None = None,
    *,
    after: _hints.Table | None = None,
    name: str | None = None,
) -> _Block:
    """Puts fixed items before and after each packet.

    They may be silence, symbols that ramp a transmitter up, or a code's tail bits. Takes packets of u8, f32 or
    cf32.

    Runs on the host. Ports: input "in" (messages: Packets), output "out" (messages: Packets).

    Parameters
    ----------
    before
        The real values that come first. (list; optional, live)
    after
        Those that come last. (list; optional, live)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "pad_packets",
        before=before,
        after=after,
        name=name,
    )


def peak_detector(
    rise: _hints.Number | None = None,
    *,
    look_ahead: _hints.Integer | None = None,
    alpha: _hints.Number | None = None,
    name: str | None = None,
) -> _Block:
    """Marks the highest item after each rise, as GNU Radio's Peak Detector2 does.

    An average a follows x, by a += alpha·(x − a). Where x > a·(1 + rise), the highest of the next look_ahead
    items is a peak. The output is 1 look_ahead items after a peak, and otherwise 0. Takes f32 and gives u8.

    Runs on the host. Ports: input "in" (f32), output "out" (u8).

    Parameters
    ----------
    rise
        How far above the average a rise is, as a multiple of that. (number; default 7, live)
    look_ahead
        The items in which a peak is sought. (integer, 1 to 1e9; default 1000)
    alpha
        The weight of each item in the average. (number, 1e-12 to 1; default 0.001, live)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "peak_detector",
        rise=rise,
        look_ahead=look_ahead,
        alpha=alpha,
        name=name,
    )


def permute(
    pattern: _hints.Table | None = None,
    *,
    size: _hints.Integer | None = None,
    rows: _hints.Integer | None = None,
    columns: _hints.Integer | None = None,
    inverse: bool | None = None,
    tail: _typing.Literal["pad", "drop"] | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Reorders each block of items: a block interleaver, or any permutation.

    Output i of a block is its item pattern[i], so a pattern may also leave items out or repeat them. With rows
    and columns, a block is written row by row and read column by column. Labels keep their places. Takes any
    type.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    pattern
        The item of the block, from 0, that each output is. Give this, or rows and columns. (list; optional)
    size
        Items in a block; the pattern's length when absent. (integer, 1 to 16777216; optional)
    rows
        Rows of a block interleaver. (integer, 1 to 16777216; optional)
    columns
        Its columns. (integer, 1 to 16777216; optional)
    inverse
        Undo the permutation. (boolean; default false)
    tail
        Whether a last, partial block is padded with zeros or dropped with a warning. (one of pad, drop; default
        pad)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "permute",
        pattern=pattern,
        size=size,
        rows=rows,
        columns=columns,
        inverse=inverse,
        tail=tail,
        name=name,
        device=device,
    )


def phase(
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Gives the angle of each element.

    y = arg(x) in radians, from −π to π, with arg(0) = 0.
    Takes cf32 or cf64, and gives f32 or f64.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "phase",
        name=name,
        device=device,
    )


def pll(
    frequency: _hints.Number | None = None,
    *,
    bandwidth: _hints.Number | None = None,
    range: _hints.Number | None = None,
    output: _typing.Literal["carrier", "baseband", "frequency"] | None = None,
    name: str | None = None,
) -> _Block:
    """Locks an oscillator to a carrier.

    Gives the carrier, clean and of magnitude 1; or baseband, the input with the carrier moved to 0 Hz and phase
    0, whose real part is synchronous AM; or the frequency in hertz, as f32. The loop is of second order, with a
    damping of 0.707, and compares angles, so the input's level does not matter. It pulls in from about 7
    bandwidths away, coasts through zeros and NaNs, and in noise stays near the expected frequency. Once locked,
    a steady offset leaves under 1e-5 radians of error, and noise a variance of bandwidth/rate over the
    signal-to-noise ratio. Takes cf32.

    Runs on the host. Ports: input "in" (cf32), output "out" (cf32, or f32 for the frequency).

    Parameters
    ----------
    frequency
        Where the carrier is expected, from the stream's centre. (number in Hz; optional, live)
    bandwidth
        The loop's noise bandwidth; by default a hundredth of the rate. (number in Hz, at least 0; optional,
        live)
    range
        How far from frequency it may follow; by default any distance. (number in Hz, at least 0; optional, live)
    output
        What it gives. (one of carrier, baseband, frequency; default carrier)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "pll",
        frequency=frequency,
        bandwidth=bandwidth,
        range=range,
        output=output,
        name=name,
    )


def pocsag(
    baud: _hints.Number | None = None,
    *,
    text: _typing.Literal["auto", "alpha", "numeric"] | None = None,
    name: str | None = None,
) -> _Block:
    """Decodes POCSAG pages, a line for each.

    Takes demodulated audio as f32, of either polarity, with 4 or more items a bit. The sender's clock may be 4%
    off. Gives text as u8, such as "POCSAG1200: Address: 273040 Function: 3 Alpha: hello". Two wrong bits in a
    codeword are mended; a page that ends at a worse one is marked <damaged>. Characters that do not print are
    written like <0x0a>, and padding is left out.

    Runs on the host. Ports: input "in" (f32), output "out" (u8).

    Parameters
    ----------
    baud
        Bits a second; 0 listens at 512, 1200 and 2400 at once. (number in Bd, at least 0; default 0)
    text
        How to read a message; auto takes function 0 as numeric and the others as alpha. (one of auto, alpha,
        numeric; default auto)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "pocsag",
        baud=baud,
        text=text,
        name=name,
    )


def power(
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Gives the power of each element.

    y = re² + im².
    Takes f32, f64, cf32 or cf64, and gives reals of the same precision.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "power",
        name=name,
        device=device,
    )


def preamble_detect(
    preamble: _typing.Any,
    *,
    baud: _hints.Number | None = None,
    rolloff: _hints.Number | None = None,
    range: _hints.Number | None = None,
    threshold: _hints.Number | None = None,
    key: str | None = None,
    name: str | None = None,
) -> _Block:
    """Labels each preamble with its time, phase and frequency.

    The label is on the item nearest to the first symbol. Its value has offset, the items from there to that
    symbol; phase at that item, in radians; frequency in hertz, or in turns an item if the rate is unknown; gain;
    snr, a symbol's in decibels; and correlation. costas takes its phase and frequency from the label, which
    settles the ambiguity of its lock, and equalizer trains there. The input's level does not matter. Takes cf32,
    and passes it on unchanged and at the same indices.

    Runs on the host. Ports: input "in" (cf32), output "out" (cf32).

    Parameters
    ----------
    preamble
        The symbols, or a length for the built-in sequence of preamble_insert. (list or length; required)
    baud
        Symbols a second, sent as root-raised-cosine pulses; by default each item is a symbol. (number in Bd, at
        least 0; optional)
    rolloff
        The pulses' excess bandwidth. (number, 0.05 to 1; default 0.35)
    range
        The largest carrier offset; by default a twentieth of the rate. A smaller one is faster. (number in Hz,
        at least 0; optional)
    threshold
        The least share of the symbols' power that the preamble must explain; by default one that noise reaches
        about once in 10^9 symbols. (number, 0 to 1; optional)
    key
        The label's key. (text; default preamble)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "preamble_detect",
        preamble=preamble,
        baud=baud,
        rolloff=rolloff,
        range=range,
        threshold=threshold,
        key=key,
        name=name,
    )


def preamble_insert(
    preamble: _typing.Any,
    *,
    payload: _hints.Integer | None = None,
    name: str | None = None,
) -> _Block:
    """Puts known symbols before each frame.

    A frame is the preamble and then payload symbols, as preamble_sync expects. A label burst_start begins a new
    frame, and moves to its preamble. Takes and gives cf32.

    Runs on the host. Ports: input "in" (cf32), output "out" (cf32).

    Parameters
    ----------
    preamble
        The symbols, or a length for a built-in sequence of QPSK. (list or length; required)
    payload
        Symbols after each preamble; by default all, until the next burst. (integer, at least 0; optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "preamble_insert",
        preamble=preamble,
        payload=payload,
        name=name,
    )


def preamble_sync(
    preamble: _typing.Any,
    payload: _hints.Integer,
    constellation: _typing.Any,
    *,
    baud: _hints.Number | None = None,
    rolloff: _hints.Number | None = None,
    range: _hints.Number | None = None,
    threshold: _hints.Number | None = None,
    tolerance: _hints.Number | None = None,
    name: str | None = None,
) -> _Block:
    """Receives frames that start with a preamble, and gives their payload symbols.

    It is the matched filter and the recovery of timing, carrier and level in one. The preamble gives the first
    estimates and settles the phase, and the whole frame then tells how they move, so nothing is lost while a
    loop locks, and it does not slip. Frames may follow each other or come as bursts. Each gives exactly payload
    symbols at the constellation's scale, unless the stream ends, and is labelled as a burst. Its first symbol
    has a preamble label as from preamble_detect, with the index of the input item; the time; and the input's
    latest labels. Takes and gives cf32.

    Runs on the host. Ports: input "in" (cf32), output "out" (cf32).

    Parameters
    ----------
    preamble
        The symbols, or a length for the built-in sequence of preamble_insert. (list or length; required)
    payload
        Symbols after each preamble. (integer, 1 to 1048576; required)
    constellation
        The payload's, as for symbol_map. (list or name; required)
    baud
        Symbols a second, sent as root-raised-cosine pulses; by default each item is a symbol. (number in Bd, at
        least 0; optional)
    rolloff
        The pulses' excess bandwidth. (number, 0.05 to 1; default 0.35)
    range
        The largest carrier offset; by default a twentieth of the rate. A smaller one is faster. (number in Hz,
        at least 0; optional)
    threshold
        The least share of the symbols' power that the preamble must explain; by default one that noise reaches
        about once in 10^9 symbols. (number, 0 to 1; optional)
    tolerance
        How far the true symbol rate may be from baud, as a share of it. (number, 1e-9 to 0.02; default 0.01)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "preamble_sync",
        preamble=preamble,
        payload=payload,
        constellation=constellation,
        baud=baud,
        rolloff=rolloff,
        range=range,
        threshold=threshold,
        tolerance=tolerance,
        name=name,
    )


def preemphasis(
    tau: _hints.Duration | None = None,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Boosts the treble for an FM transmitter.

    The exact inverse of deemphasis at the same rate, with a gain of 1 at 0 Hz. Takes f32 or cf32, or frames of
    them with a channel in each element. After a NaN or an infinity it starts again from zero state. Relative RMS
    error under 1e-6.

    Runs on the host or an OpenCL device. Ports: input "in" (f32 or cf32, or frames of them), output "out" (The
    input's type).

    Parameters
    ----------
    tau
        The time constant: 75us in the Americas and South Korea, and 50us elsewhere. (duration, 1us to 100ms;
        default 75us, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "preemphasis",
        tau=tau,
        name=name,
        device=device,
    )


def print(
    path: _hints.Path | None = None,
    *,
    header: str | None = None,
    decimals: _hints.Integer | None = None,
    name: str | None = None,
) -> _Block:
    """Writes each item as a line of text.

    Takes any item type. The elements of a vector, and the real and imaginary parts
    of a complex value, are columns separated by tabs.

    Runs on the host. Ports: input "in" (any).

    Parameters
    ----------
    path
        The file, or - for standard output. (path; default -)
    header
        Text to write before the first item. (text; optional)
    decimals
        Digits after the point. When absent, the fewest that keep a float's exact value. (integer, 0 to 30;
        optional, live)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "print",
        path=path,
        header=header,
        decimals=decimals,
        name=name,
    )


def probe(
    items: _hints.Integer,
    *,
    measure: _typing.Literal["last", "mean", "rms", "peak", "frequency"] | None = None,
    scale: _hints.Number | None = None,
    name: str | None = None,
) -> _Block:
    """Measures a stream, and sends the result every so many items.

    Over each run of items, last is the last value, mean is Σx/N, rms is √(Σ|x|²/N), peak is the largest |x|, and
    frequency is arg(Σ x[n]·conj(x[n−1]))·rate/2π in hertz. Each is multiplied by scale. A last, partial run
    sends nothing. Takes f32, f64, cf32 and cf64, and frames of them element by element, for which it sends a
    list; frequency takes plain complex items. Joined as measure -> mixer.frequency, this one cancels its input's
    offset:

    Runs on the host. Ports: input "in" (f32, f64, cf32 or cf64, or frames of them), output "out" (messages: The
    measurements).

    Parameters
    ----------
    items
        Items in each measurement. (integer, at least 1; required, live)
    measure
        What is sent. (one of last, mean, rms, peak, frequency; default last)
    scale
        A factor for the result; 1 when absent. (number; optional, live)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "probe",
        items=items,
        measure=measure,
        scale=scale,
        name=name,
    )


def puncture(
    pattern: _typing.Any,
    *,
    name: str | None = None,
) -> _Block:
    """Drops the items at the zeros of a repeating pattern.

    It punctures any code. conv_encode and viterbi have a puncture parameter of their own, which also starts anew
    in each frame.

    Runs on the host. Ports: input "in" (Any type), output "out" (The input's type).

    Parameters
    ----------
    pattern
        1 for each item that is kept, and 0 for each that is dropped; or a rate, as in conv_encode. (list or
        rate; required)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "puncture",
        pattern=pattern,
        name=name,
    )


def random_packets(
    shortest: _hints.Integer | None = None,
    *,
    longest: _hints.Integer | None = None,
    multiple: _hints.Integer | None = None,
    mask: _hints.Integer | None = None,
    seed: _hints.Integer | None = None,
    name: str | None = None,
) -> _Block:
    """Sends a packet of random bytes for each message.

    Each allowed length is as likely as any other. message_strobe can set the pace.

    Runs on the host. Ports: input "in" (messages: Any message), output "out" (messages: Packets of u8).

    Parameters
    ----------
    shortest
        The fewest bytes. (integer, 1 to 67108864; default 1)
    longest
        The most. (integer, 1 to 67108864; default 256)
    multiple
        Each length is a multiple of this. (integer, 1 to 67108864; default 1)
    mask
        The bits of a byte that may be 1; 1 gives packets of bits. (integer, at least 1; default 255)
    seed
        Chooses the packets; by default it follows from the block's name. (integer; optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "random_packets",
        shortest=shortest,
        longest=longest,
        multiple=multiple,
        mask=mask,
        seed=seed,
        name=name,
    )


def random_source(
    format: _hints.ItemType | None = None,
    *,
    min: _hints.Integer | None = None,
    max: _hints.Integer | None = None,
    seed: _hints.Integer | None = None,
    period: _hints.Integer | None = None,
    rate: _hints.Number | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Gives endless random bits, or whole numbers from min to max.

    Each number is as likely as any other, and depends only on the seed and its index, so it is the same on every
    device. Gives any real type, and vectors of one.

    Runs on the host or an OpenCL device. Ports: output "out" (any).

    Parameters
    ----------
    format
        The item type. (item type; default u8)
    min
        The least value. (integer; default 0)
    max
        The greatest value; 1 when absent. (integer; optional)
    seed
        Chooses the numbers; by default it follows from the block's name. Sources with the same seed give the
        same. (integer; optional)
    period
        Items after which the numbers repeat; never when absent. (integer, at most 1e11; optional)
    rate
        Items a second. (number in Hz, at least 0; optional)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "random_source",
        format=format,
        min=min,
        max=max,
        seed=seed,
        period=period,
        rate=rate,
        name=name,
        device=device,
    )


def rds(
    log: bool | None = None,
    *,
    name: str | None = None,
) -> _Block:
    """Decodes an FM station's name and text from its RDS subcarrier.

    Takes the 57 kHz subcarrier as cf32 at 5 to 400 kS/s, within 30 Hz of the centre. It needs no pilot. Gives
    text in UTF-8 as u8: a line such as "D393 name: WDR 3" or "D393 text: Now playing", with the station's code,
    whenever one is complete and new. A character counts once it has come in a flawless group, or has come again.

    Runs on the host. Ports: input "in" (cf32), output "out" (u8).

    Parameters
    ----------
    log
        Also put each line in the run's log, on standard error. (boolean; default false, live)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "rds",
        log=log,
        name=name,
    )


def rds_bits(
    log: bool | None = None,
    *,
    name: str | None = None,
) -> _Block:
    """Decodes an FM station's name and text from the bits of RDS.

    It is the end of rds, for a demodulator of your own. Takes bits as u8, after their differential decoding, and
    gives the same lines. It mends no errors.

    Runs on the host. Ports: input "in" (u8: Bits), output "out" (u8: Text).

    Parameters
    ----------
    log
        Also put each line in the run's log, on standard error. (boolean; default false, live)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "rds_bits",
        log=log,
        name=name,
    )


def real(
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Gives the real part of each element.

    y = re.
    Takes any complex type but cu8, and gives its real type.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "real",
        name=name,
        device=device,
    )


def reinterpret(
    to: _hints.ItemType,
    *,
    name: str | None = None,
) -> _Block:
    """Takes a stream's bytes as items of another type.

    As NumPy's view: cf32 gives f32 with I and Q in turn, and f32 gives four u8, the lowest first. Bytes that
    complete no item at the end are dropped with a warning.
    Takes any type.

    Runs on the host. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    to
        The item type to give. Its size divides the input's, or is a multiple of it. (item type; required)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "reinterpret",
        to=to,
        name=name,
    )


def repack_bits(
    from_: _hints.Integer,
    to: _hints.Integer,
    *,
    order: _typing.Literal["msb", "lsb"] | None = None,
    tail: _typing.Literal["pad", "drop"] | None = None,
    bursts: bool | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Regroups bits into items of another width.

    It reads the lowest from bits of each item, and gives the same bits, to in each item. From 8 to 1 is
    numpy.unpackbits, and from 1 to 8 numpy.packbits. Takes integers of up to 32 bits, and gives the narrowest of
    u8, u16 and u32 that fits.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    from_
        Bits in an input item. (integer, 1 to 32; required)
    to
        Bits in an output item. (integer, 1 to 32; required)
    order
        Which bit of an item comes first, on both sides. (one of msb, lsb; default msb)
    tail
        Whether the last bits are padded with zeros or dropped, where they do not come out even. (one of pad,
        drop; default pad)
    bursts
        Treat the end of each burst as a tail, so that the next starts with a new item. (boolean; default false)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "repack_bits",
        from_=from_,
        to=to,
        order=order,
        tail=tail,
        bursts=bursts,
        name=name,
        device=device,
    )


def repeat(
    times: _hints.Integer,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Gives each item several times.

    y[n] = x[n div times], as numpy.repeat. Takes any type.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    times
        How many outputs an item gives. (integer, 1 to 16777216; required, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "repeat",
        times=times,
        name=name,
        device=device,
    )


def resample(
    rate: _hints.Number | None = None,
    *,
    ratio: _hints.Number | None = None,
    multiple: _hints.Number | None = None,
    interpolate: _hints.Integer | None = None,
    decimate: _hints.Integer | None = None,
    passband: _hints.Number | None = None,
    attenuation: _hints.Number | None = None,
    arbitrary: bool | None = None,
    aligned: bool | None = None,
    taps: _hints.Table | None = None,
    phases: _hints.Integer | None = None,
    advance: _hints.Number | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Changes the rate, by any ratio.

    Give one of rate, ratio, and interpolate with decimate. The filter passes passband times half the lower rate,
    and stops everything above that half. A ratio L/D with L up to 1024 is an exact polyphase filter, and gives L
    items for each D or part of D. Any other blends neighbouring phases of a finer filter, and gives
    ceil(N·ratio) items. With aligned, output k lies at the time of input k/ratio, and there are ceil(N·ratio).
    Takes f32 or cf32, or frames of them with a channel in each element. Relative RMS error under 1e-5, or 2e-5
    when blending.

    Runs on the host or an OpenCL device. Ports: input "in" (f32 or cf32, or frames of them), output "out" (The
    input's type).

    Parameters
    ----------
    rate
        The output's rate. (number in Hz, at least 0; optional, live)
    ratio
        The output's rate over the input's. (number, at least 0; optional, live)
    multiple
        Gives the multiple of this that is nearest to the input's rate, unless another parameter sets the rate.
        (number in Hz, at least 0; optional)
    interpolate
        The ratio's numerator; by default 1. (integer, at least 1; optional)
    decimate
        The ratio's denominator; by default 1. (integer, at least 1; optional)
    passband
        The pass band, as a share of half the lower rate. (number, 0.05 to 0.999; default 0.8, live)
    attenuation
        How far aliases and images are lowered. (number in dB, 21 to 200; default 80, live)
    arbitrary
        Blend phases whatever the ratio, so that it can be steered finely while running. (boolean; default false)
    aligned
        Take out the filter's delay, so that a signal keeps its time. It always blends phases. (boolean; default
        false)
    taps
        Real taps of your own to blend, at phases times the input's rate, in the place of passband and
        attenuation. (list or design; optional, live)
    phases
        With taps: how many of them lie between two items. (integer, 1 to 65536; default 32)
    advance
        With taps: the time of the first output, in items from the first input. (number, 0 to 1e6; optional)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "resample",
        rate=rate,
        ratio=ratio,
        multiple=multiple,
        interpolate=interpolate,
        decimate=decimate,
        passband=passband,
        attenuation=attenuation,
        arbitrary=arbitrary,
        aligned=aligned,
        taps=taps,
        phases=phases,
        advance=advance,
        name=name,
        device=device,
    )


def rs_decode(
    code: _typing.Literal["ccsds", "dvb"] | None = None,
    *,
    data: _hints.Integer | None = None,
    parity: _hints.Integer | None = None,
    interleave: _hints.Integer | None = None,
    basis: _typing.Literal["auto", "dual", "conventional"] | None = None,
    field_polynomial: _hints.Integer | None = None,
    first_root: _hints.Integer | None = None,
    root_step: _hints.Integer | None = None,
    name: str | None = None,
) -> _Block:
    """Corrects bytes by their Reed-Solomon parity, and removes it.

    Give it the parameters of rs_encode. It corrects up to parity/2 wrong bytes in each codeword, and counts them
    as corrected. The data of a codeword with more is passed on as it came, counted as failed, and labelled
    decode_failed on its first byte.

    Runs on the host. Ports: input "in" (u8: Bytes), output "out" (u8: Bytes).

    Parameters
    ----------
    code
        The standard that gives the other parameters their defaults. (one of ccsds, dvb; default ccsds)
    data
        Data bytes in a codeword; by default the rest of 255, or for dvb of 204. (integer, 0 to 254; optional)
    parity
        Parity bytes in a codeword; by default 32, or for dvb 16. (integer, 0 to 254; optional)
    interleave
        Codewords in a block. (integer, 1 to 4096; default 1)
    basis
        How a byte stands for an element; auto is dual in the field of ccsds. (one of auto, dual, conventional;
        default auto)
    field_polynomial
        That of GF(256); by default 0x187, or for dvb 0x11d. (integer, at least 0; optional)
    first_root
        The generator's roots are x^(root_step·(first_root + i)); by default 128 − parity/2 in the field of
        ccsds, and else 0. (integer, 0 to 254; optional)
    root_step
        By default 11 in the field of ccsds, and else 1. (integer, 0 to 254; optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "rs_decode",
        code=code,
        data=data,
        parity=parity,
        interleave=interleave,
        basis=basis,
        field_polynomial=field_polynomial,
        first_root=first_root,
        root_step=root_step,
        name=name,
    )


def rs_encode(
    code: _typing.Literal["ccsds", "dvb"] | None = None,
    *,
    data: _hints.Integer | None = None,
    parity: _hints.Integer | None = None,
    interleave: _hints.Integer | None = None,
    basis: _typing.Literal["auto", "dual", "conventional"] | None = None,
    field_polynomial: _hints.Integer | None = None,
    first_root: _hints.Integer | None = None,
    root_step: _hints.Integer | None = None,
    name: str | None = None,
) -> _Block:
    """Adds Reed-Solomon parity to bytes.

    The default is CCSDS's (255, 223) code in the dual basis; code: dvb is (204, 188). Less data shortens a code,
    and the other parameters make any code over GF(256). Each block of interleave codewords is their data as it
    came, and then their parity; byte i of either belongs to codeword i mod interleave. A last, partial block is
    completed with zeros.

    Runs on the host. Ports: input "in" (u8: Bytes), output "out" (u8: Bytes).

    Parameters
    ----------
    code
        The standard that gives the other parameters their defaults. (one of ccsds, dvb; default ccsds)
    data
        Data bytes in a codeword; by default the rest of 255, or for dvb of 204. (integer, 0 to 254; optional)
    parity
        Parity bytes in a codeword; by default 32, or for dvb 16. (integer, 0 to 254; optional)
    interleave
        Codewords in a block. (integer, 1 to 4096; default 1)
    basis
        How a byte stands for an element; auto is dual in the field of ccsds. (one of auto, dual, conventional;
        default auto)
    field_polynomial
        That of GF(256); by default 0x187, or for dvb 0x11d. (integer, at least 0; optional)
    first_root
        The generator's roots are x^(root_step·(first_root + i)); by default 128 − parity/2 in the field of
        ccsds, and else 0. (integer, 0 to 254; optional)
    root_step
        By default 11 in the field of ccsds, and else 1. (integer, 0 to 254; optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "rs_encode",
        code=code,
        data=data,
        parity=parity,
        interleave=interleave,
        basis=basis,
        field_polynomial=field_polynomial,
        first_root=first_root,
        root_step=root_step,
        name=name,
    )


def rtl_tcp_source(
    rate: _hints.Number,
    *,
    address: str | None = None,
    frequency: _hints.Number | None = None,
    gain: str | None = None,
    ppm: _hints.Integer | None = None,
    bias_tee: bool | None = None,
    buffer: _hints.Integer | None = None,
    name: str | None = None,
) -> _Block:
    """Receives from a dongle that rtl_tcp serves.

    Gives cu8. Items dropped while the graph is behind become gap labels, and are
    counted and reported.

    Runs on the host. Ports: output "out" (any).

    Parameters
    ----------
    rate
        Sample rate. (number in Hz, 0 to 4294967295; required, live)
    address
        The server, as HOST or HOST:PORT. (text; default 127.0.0.1:1234)
    frequency
        Centre frequency; by default the server's. (number in Hz, 0 to 4294967295; optional, live)
    gain
        Tuner gain in dB, or auto. (text; default auto, live)
    ppm
        The error of the dongle's clock, in parts a million. (integer, -1000 to 1000; default 0)
    bias_tee
        Power an amplifier through the antenna cable. (boolean; default false)
    buffer
        Items that are kept while the graph is behind; by default about two seconds. (integer, at least 0;
        optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "rtl_tcp_source",
        rate=rate,
        address=address,
        frequency=frequency,
        gain=gain,
        ppm=ppm,
        bias_tee=bias_tee,
        buffer=buffer,
        name=name,
    )


def running_mean(
    *,
    name: str | None = None,
) -> _Block:
    """Gives the mean of all the items so far.

    The sum is kept in 64 bits. moving_average forgets the older ones. Takes and gives f32.

    Runs on the host. Ports: input "in" (f32), output "out" (f32).

    Parameters
    ----------
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "running_mean",
        name=name,
    )


def sample_hold(
    *,
    name: str | None = None,
) -> _Block:
    """Follows a stream while another says so, and otherwise holds the last item.

    y[n] = x[n] where control[n] is not 0, and otherwise y[n − 1], which starts as zeros. Takes any type.

    Runs on the host. Ports: input "in" (any), input "control" (u8), output "out" (any).

    Parameters
    ----------
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "sample_hold",
        name=name,
    )


def scrambler(
    polynomial: _typing.Any,
    *,
    seed: _hints.Integer | None = None,
    period: _hints.Integer | None = None,
    bits: _hints.Integer | None = None,
    order: _typing.Literal["msb", "lsb"] | None = None,
    output: _hints.Table | None = None,
    reset: str | None = None,
    name: str | None = None,
) -> _Block:
    """Scrambles bits so that a descrambler synchronises itself.

    y[n] = x[n] ⊕ y[n−k] ⊕ …, for each exponent k of the polynomial. Takes u8. This is G3RUH's:

    Runs on the host. Ports: input "in" (u8), output "out" (u8).

    Parameters
    ----------
    polynomial
        The stages whose XOR is fed back: [17, 12], x^17 + x^12 + 1, or 0x21001. Stage k holds the bit of k steps
        ago. (polynomial; required)
    seed
        The stages at the start, with stage 1 as the lowest bit. By default all are 1, or in a self-synchronising
        scrambler 0. (integer; optional)
    period
        Items after which the register returns to its seed; never when absent. (integer, at least 0; optional)
    bits
        Bits in an item. (integer, 1 to 8; default 1)
    order
        Which bit of an item comes first. (one of msb, lsb; default msb)
    output
        The stages whose XOR is given; the new bit, stage 0, when absent. Stage k is k bits late. (list;
        optional)
    reset
        The key of labels at whose items the register returns to its seed, such as burst_start. (text; optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "scrambler",
        polynomial=polynomial,
        seed=seed,
        period=period,
        bits=bits,
        order=order,
        output=output,
        reset=reset,
        name=name,
    )


def select_channel(
    channel: _hints.Integer,
    *,
    spacing: _hints.Number | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Takes one element of each frame, such as a channel of a channelizer.

    y[m] = x[m][channel], exactly.
    Takes frames of any type, and gives plain items of it.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    channel
        The element, from 0. A negative one counts from the end, so that −1 is a channelizer's first channel
        below the centre. (integer; required, live)
    spacing
        The distance between channels, from which the output's centre frequency follows. A channelizer, fft or
        spectrum states it; in other frames only channel 0 has a known centre without it. (number in Hz;
        optional)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "select_channel",
        channel=channel,
        spacing=spacing,
        name=name,
        device=device,
    )


def selector(
    inputs: _hints.Integer | None = None,
    *,
    outputs: _hints.Integer | None = None,
    input: _hints.Integer | None = None,
    output: _hints.Integer | None = None,
    name: str | None = None,
) -> _Block:
    """Passes one of its inputs to one of its outputs.

    All inputs move on together, and it ends with the shortest. The items and labels of the other inputs are
    discarded, and the other outputs get nothing. Takes inputs of any one type.

    Runs on the host.

    Parameters
    ----------
    inputs
        How many inputs there are: in0, in1… (integer, 1 to 1024; default 2)
    outputs
        How many outputs there are: out0, out1… (integer, 1 to 1024; default 1)
    input
        The input that is passed, from 0. (integer, at least 0; default 0, live)
    output
        The output that gets it, from 0. (integer, at least 0; default 0, live)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "selector",
        inputs=inputs,
        outputs=outputs,
        input=input,
        output=output,
        name=name,
    )


def set_rate(
    rate: _hints.Number,
    *,
    name: str | None = None,
) -> _Block:
    """States another rate for a stream, and leaves its items as they are.

    y = x. The blocks after it go by the new rate, so a recording plays faster or slower. To keep the signal as
    it is, use resample.
    Takes any type, and copies nothing.

    Runs on the host. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    rate
        Items a second. (number in Hz, at least 1e-9; required, live)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "set_rate",
        rate=rate,
        name=name,
    )


def shift_bank(
    span: _hints.Number,
    step: _hints.Number,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Mixes each frame down by each of a range of frequencies, as a search for Doppler shift does.

    Each frame gives a map, with a row for each multiple f of step from −span to span: y = x·e^(−2πi·f·t), where
    t is an element's time in the stream. So a signal at f is at 0 in that row, and its phase runs on from frame
    to frame. The relative RMS error is under 1e-6.
    Takes frames of consecutive samples of any type, and gives frames of cf32.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (cf32).

    Parameters
    ----------
    span
        The largest shift, each way. (number in Hz, at least 0; required)
    step
        The distance between two shifts. (number in Hz, at least 1e-9; required)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "shift_bank",
        span=span,
        step=step,
        name=name,
        device=device,
    )


def signal_source(
    wave: _typing.Any = None,
    *,
    format: _hints.ItemType | None = None,
    rate: _hints.Number | None = None,
    frequency: _hints.Number | None = None,
    amplitude: _hints.Number | None = None,
    phase: _hints.Number | None = None,
    seed: _hints.Integer | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Gives an endless test signal.

    A tone is amplitude·e^(2πi·frequency·n/rate), or its real part, with no drift. A square is high for the first
    half of each cycle, a sawtooth rises from its lowest, and a triangle rises from its lowest and falls back;
    the imaginary part of each is a quarter of a cycle behind. Noise is white and Gaussian. A constant is
    amplitude + 0i. A counter is n itself, which wraps in an integer type and ignores the amplitude.
    Gives any type, with integers scaled as by convert. A vector holds consecutive elements.

    Runs on the host or an OpenCL device. Ports: output "out" (any).

    Parameters
    ----------
    wave
        The signal. (one of tone, noise, constant, square, sawtooth, triangle, counter; default tone)
    format
        The item type. For integers, an amplitude of 1 is full scale. (item type; default cf32)
    rate
        Items a second. (number in Hz, at least 0; optional)
    frequency
        Cycles a second, which needs a rate. A change keeps the phase continuous. (number in Hz; default 0, live)
    amplitude
        The peak value, or for noise the RMS value. (number; default 1, live)
    phase
        Where in its cycle a periodic wave starts. A change turns it by the difference. (number in rad; default
        0, live)
    seed
        Chooses the noise; by default it follows from the block's name. Sources with the same seed give the same
        noise. (integer; optional)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "signal_source",
        wave=wave,
        format=format,
        rate=rate,
        frequency=frequency,
        amplitude=amplitude,
        phase=phase,
        seed=seed,
        name=name,
        device=device,
    )


def sink(
    path: _hints.Path,
    *,
    container: _typing.Literal["auto", "raw", "wav"] | None = None,
    name: str | None = None,
) -> _Block:
    """Writes to a file, standard output, a sound card or a socket, as its path says.

    Acts as file_sink, audio_sink, udp_sink, tcp_sink or zmq_sink, whose other
    parameters may follow an address, as in zmq://:5555?pattern=pub.

    Runs on the host. Ports: input "in" (any).

    Parameters
    ----------
    path
        A file, - for standard output, audio: or audio:DEVICE, or udp://, tcp:// or zmq:// with HOST:PORT. (path;
        required)
    container
        What surrounds the items of a file, as for file_sink. (one of auto, raw, wav; default auto)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "sink",
        path=path,
        container=container,
        name=name,
    )


def skip(
    items: _hints.Integer,
    *,
    name: str | None = None,
) -> _Block:
    """Drops the first items of a stream.

    y[n] = x[n + items]. Labels go with the dropped items, but the time moves on, the latest rate and frequency
    hold, and an annotation that is cut in two is shortened.
    Takes any type, and copies nothing.

    Runs on the host. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    items
        How many items are dropped. (integer; required)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "skip",
        items=items,
        name=name,
    )


def slice(
    start: _hints.Integer | None = None,
    *,
    length: _hints.Integer | None = None,
    pad: bool | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Keeps some consecutive elements of each frame.

    y = x[:, start:start+length], with the axis cut to match.
    Takes frames of any type.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    start
        The first element, from 0. A negative one counts from the end. (integer; optional)
    length
        How many elements; by default all that follow. (integer, 0 to 67108864; optional)
    pad
        Where the frame ends too soon, zeros make up the length. Otherwise the output is shorter. (boolean;
        default false)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "slice",
        start=start,
        length=length,
        pad=pad,
        name=name,
        device=device,
    )


def slicer(
    modulation: _typing.Literal["binary", "bpsk", "qpsk", "pam4"] | None = None,
    *,
    level: _hints.Number | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Decides which bits each symbol stands for.

    binary gives 1 where the real part is above level, and serves BPSK, FSK and OOK. qpsk gives that bit and then
    one for the imaginary part. pam4, also for 4-FSK, gives 00, 01, 11 and 10 for the levels −1, −1/3, 1/3 and 1
    around level. Takes f32 or cf32, and gives a u8 of 0 or 1 for each bit, exactly.

    Runs on the host or an OpenCL device. Ports: input "in" (f32 or cf32), output "out" (u8).

    Parameters
    ----------
    modulation
        The constellation; bpsk is the same as binary. (one of binary, bpsk, qpsk, pam4; default binary)
    level
        The middle of the constellation. (number; optional, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "slicer",
        modulation=modulation,
        level=level,
        name=name,
        device=device,
    )


def soapy_sink(
    frequency: _hints.Number,
    *,
    args: str | None = None,
    rate: _hints.Number | None = None,
    gain: _hints.Number | None = None,
    channel: _hints.Integer | None = None,
    channels: _typing.Any = None,
    gains: _hints.Entries | None = None,
    optional_gains: bool | None = None,
    relative_gain: bool | None = None,
    antenna: str | None = None,
    bandwidth: _hints.Number | None = None,
    clock_source: str | None = None,
    time_source: str | None = None,
    settings: _hints.Entries | None = None,
    name: str | None = None,
) -> _Block:
    """Transmits through a radio with SoapySDR.

    Takes any item type that the driver does, usually cf32 and ci16. A burst_end
    label ends a burst, and the run ends when the last item has been sent. Underflows
    are counted and reported. With channels, it takes frames with an element for each.

    Runs on the host. Ports: input "in" (any).

    Parameters
    ----------
    frequency
        Centre frequency. It is never taken from the stream. (number in Hz, at least 1; required, live)
    args
        Which radio, as in driver=hackrf. Empty is the first that is found. (text; optional)
    rate
        Sample rate; by default the stream's. (number in Hz, at least 0; optional, live)
    gain
        Overall gain. (number in dB; default 0, live)
    channel
        Which of the radio's transmitters. (integer, at least 0; default 0)
    channels
        Instead of channel: several, as [0, 1] or a count, which are tuned alike and take frames with an element
        each. (list or count; optional)
    gains
        Instead of gain: that of each stage in dB, as in {LNA: 16, VGA: 20}. (mapping; optional, live)
    optional_gains
        A radio that lacks one of those stages takes gain instead. (boolean; default false)
    relative_gain
        gain goes from 0, the radio's lowest, to 1, its highest. (boolean; default false)
    antenna
        The antenna's name; by default the driver's choice. (text; optional)
    bandwidth
        The analogue filter's width; by default the driver's choice. (number in Hz, at least 0; optional)
    clock_source
        The frequency reference, such as external or gpsdo; by default the driver's choice. (text; optional)
    time_source
        The same for the pulse that marks each second. (text; optional)
    settings
        The driver's own settings. (mapping; optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "soapy_sink",
        frequency=frequency,
        args=args,
        rate=rate,
        gain=gain,
        channel=channel,
        channels=channels,
        gains=gains,
        optional_gains=optional_gains,
        relative_gain=relative_gain,
        antenna=antenna,
        bandwidth=bandwidth,
        clock_source=clock_source,
        time_source=time_source,
        settings=settings,
        name=name,
    )


def soapy_source(
    rate: _hints.Number,
    *,
    args: str | None = None,
    format: _hints.ItemType | None = None,
    frequency: _hints.Number | None = None,
    gain: str | None = None,
    channel: _hints.Integer | None = None,
    channels: _typing.Any = None,
    gains: _hints.Entries | None = None,
    optional_gains: bool | None = None,
    relative_gain: bool | None = None,
    antenna: str | None = None,
    bandwidth: _hints.Number | None = None,
    clock_source: str | None = None,
    time_source: str | None = None,
    settings: _hints.Entries | None = None,
    buffer: _hints.Integer | None = None,
    name: str | None = None,
) -> _Block:
    """Receives from a radio through SoapySDR.

    Gives the radio's native item type unless format says otherwise. The radio's
    timestamps become time labels. Overflows, and items dropped while the graph is
    behind, become gap labels, and are counted and reported. With channels, it
    gives frames from one stream of the driver, so the channels stay aligned.

    Runs on the host. Ports: output "out" (any).

    Parameters
    ----------
    rate
        Sample rate. (number in Hz, at least 0; required, live)
    args
        Which radio, as in driver=rtlsdr,serial=1. Empty is the first that is found. (text; optional)
    format
        Item type; by default the radio's native one. (item type; optional)
    frequency
        Centre frequency. (number in Hz, at least 0; optional, live)
    gain
        Overall gain in dB, or auto. (text; default auto, live)
    channel
        Which of the radio's receivers. (integer, at least 0; default 0)
    channels
        Instead of channel: several, as [0, 1] or a count, which are tuned alike and give frames with an element
        each. (list or count; optional)
    gains
        Instead of gain: that of each stage in dB, as in {LNA: 16, VGA: 20}. (mapping; optional, live)
    optional_gains
        A radio that lacks one of those stages takes gain instead. (boolean; default false)
    relative_gain
        gain goes from 0, the radio's lowest, to 1, its highest. (boolean; default false)
    antenna
        The antenna's name; by default the driver's choice. (text; optional)
    bandwidth
        The analogue filter's width; by default the driver's choice. (number in Hz, at least 0; optional)
    clock_source
        The frequency reference, such as external or gpsdo; by default the driver's choice. (text; optional)
    time_source
        The same for the pulse that marks each second. (text; optional)
    settings
        The driver's own settings, as in {biastee: true}. (mapping; optional)
    buffer
        Items that are kept while the graph is behind; by default about two seconds. (integer, at least 0;
        optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "soapy_source",
        rate=rate,
        args=args,
        format=format,
        frequency=frequency,
        gain=gain,
        channel=channel,
        channels=channels,
        gains=gains,
        optional_gains=optional_gains,
        relative_gain=relative_gain,
        antenna=antenna,
        bandwidth=bandwidth,
        clock_source=clock_source,
        time_source=time_source,
        settings=settings,
        buffer=buffer,
        name=name,
    )


def source(
    path: _hints.Path,
    *,
    format: _hints.ItemType | None = None,
    rate: _hints.Number | None = None,
    frequency: _hints.Number | None = None,
    gain: str | None = None,
    swap_iq: bool | None = None,
    repeat: bool | None = None,
    default_format: _hints.ItemType | None = None,
    default_rate: _hints.Number | None = None,
    default_frequency: _hints.Number | None = None,
    name: str | None = None,
) -> _Block:
    """Reads a file, standard input, a radio, a sound card or a socket, as its path says.

    Acts as file_source, soapy_source, rtl_tcp_source, audio_source, udp_source,
    vita49_source, tcp_source or zmq_source, whose other parameters may follow an address, as in
    tcp://:2000?listen=true. An empty or zero value is not stated, so variables can
    be passed through. A file's header or name wins over the defaults; a radio is
    tuned to them, and gives its native item type.

    Runs on the host. Ports: output "out" (any).

    Parameters
    ----------
    path
        A file, - for standard input, soapy:driver=NAME, audio: or audio:DEVICE, or rtl_tcp://, udp://,
        vita49://, tcp:// or zmq:// with HOST:PORT. (path; required)
    format
        Item type. (item type; optional)
    rate
        Sample rate; overrides a file's own. (number in Hz, at least 0; optional, live)
    frequency
        Centre frequency; overrides a file's own. (number in Hz; optional, live)
    gain
        A radio's gain in dB. Empty, 0 and auto are automatic; 0dB is none. (text; optional, live)
    swap_iq
        Q comes before I. (boolean; default false)
    repeat
        Start a file again at its end, for ever. (boolean; default false)
    default_format
        Item type where neither format nor the file or radio tells one. (item type; optional)
    default_rate
        Sample rate where neither rate nor the file tells one. (number in Hz, at least 0; optional)
    default_frequency
        Centre frequency where neither frequency nor the file tells one. (number in Hz; optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "source",
        path=path,
        format=format,
        rate=rate,
        frequency=frequency,
        gain=gain,
        swap_iq=swap_iq,
        repeat=repeat,
        default_format=default_format,
        default_rate=default_rate,
        default_frequency=default_frequency,
        name=name,
    )


def spectrum(
    size: _hints.Integer | None = None,
    *,
    window: str | None = None,
    beta: _hints.Number | None = None,
    average: _hints.Integer | None = None,
    overlap: _hints.Number | None = None,
    db: bool | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Gives averaged power spectra, in which a full-scale tone reads 1 (0 dB).

    y[k] is the mean of |Σ w[j]·x[j]·e^(−2πi·jk/size)|² / (Σ w)² over average segments, by Welch's method. With
    overlap, the first segment begins that far before the stream, in zeros. Segments left over at the end are
    dropped with a warning. The relative RMS error is under 1e-5.
    Takes plain cf32 and gives frames of size f32 from −rate/2 upwards, with frequency 0 at size/2; or plain f32
    and gives size/2 + 1 from 0 to rate/2, with all but 0 and rate/2 multiplied by 4.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (f32).

    Parameters
    ----------
    size
        Items in a segment; bins are rate/size apart. (integer, 1 to 16777216; default 1024)
    window
        Weights for each segment: none, hann, hamming, blackman, blackman_harris, nuttall, flattop, bartlett or
        kaiser. (text; default hann, live)
    beta
        Shape of the kaiser window; 0 stands for the default. (number, 0 to 700; default 8.6, live)
    average
        Segments in each output frame. (integer, 1 to 67108864; default 1)
    overlap
        The share of a segment that the next one repeats, such as 0.5. (number, 0 to 0.99; optional)
    db
        Give 10·log10 of the power, and no less than −300. (boolean; default false, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "spectrum",
        size=size,
        window=window,
        beta=beta,
        average=average,
        overlap=overlap,
        db=db,
        name=name,
        device=device,
    )


def squelch(
    threshold: _hints.Number,
    *,
    hysteresis: _hints.Number | None = None,
    tau: _hints.Duration | None = None,
    no_labels: bool | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Silences a stream while it is weak.

    y = x while the squelch is open, and otherwise 0. It opens when the average of |x|² reaches threshold, and
    closes when that falls hysteresis below it. Put it before the demodulator: zeros demodulate to silence. A NaN
    leaves the average as it was. Takes f32 or cf32, or frames of them with a squelch for each channel. Items
    pass unchanged, and rounding can move an edge by one.

    The item on which it opens is labelled burst_start. The one on which it closes, the first zero, is labelled
    burst_end, as is the stream's last item if it is still open. Calls in frames overlap, so their labels are
    channel_start and channel_end, with the channel's number as the value; the stream's end adds none.

    Runs on the host or an OpenCL device. Ports: input "in" (f32 or cf32, or frames of them), output "out" (The
    input's type).

    Parameters
    ----------
    threshold
        The power that opens it, relative to a magnitude of 1. (number in dB, -200 to 200; required, live)
    hysteresis
        How much lower the power must fall to close it. (number in dB, 0 to 19; default 3, live)
    tau
        The time constant of the average. (duration, at least 1ns; default 5ms, live)
    no_labels
        Give no labels. On a device, the host then waits for no launch. (boolean; default false)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "squelch",
        threshold=threshold,
        hysteresis=hysteresis,
        tau=tau,
        no_labels=no_labels,
        name=name,
        device=device,
    )


def ssb_demod(
    sideband: _typing.Literal["upper", "lower"] | None = None,
    *,
    low: _hints.Number | None = None,
    high: _hints.Number | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Demodulates single sideband.

    y is the real part of what lies from low to high on one side of the centre, which undoes ssb_mod. The other
    sideband is at least 60 dB down. Takes cf32 and gives f32, or frames of them with a channel in each element.
    Relative RMS error under 1e-5.

    Runs on the host or an OpenCL device. Ports: input "in" (cf32), output "out" (f32).

    Parameters
    ----------
    sideband
        The side of the centre that carries the audio. (one of upper, lower; default upper, live)
    low
        The audio's lower edge, where it is 6 dB down. It is also the width of each edge. (number in Hz, at least
        1; default 200, live)
    high
        The audio's upper edge. (number in Hz, at least 1; default 3000, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "ssb_demod",
        sideband=sideband,
        low=low,
        high=high,
        name=name,
        device=device,
    )


def ssb_mod(
    sideband: _typing.Literal["upper", "lower"] | None = None,
    *,
    low: _hints.Number | None = None,
    high: _hints.Number | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Modulates single sideband.

    A filter keeps the audio from low to high on one side of the centre, so that a cosine becomes e^(iωn), or
    e^(−iωn) for the lower sideband. The other sideband is at least 60 dB down. Takes f32 and gives cf32.
    Relative RMS error under 1e-5.

    Runs on the host or an OpenCL device. Ports: input "in" (f32), output "out" (cf32).

    Parameters
    ----------
    sideband
        The side of the centre that carries the audio. (one of upper, lower; default upper, live)
    low
        The audio's lower edge, where it is 6 dB down. It is also the width of each edge. (number in Hz, at least
        1; default 200, live)
    high
        The audio's upper edge. (number in Hz, at least 1; default 3000, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "ssb_mod",
        sideband=sideband,
        low=low,
        high=high,
        name=name,
        device=device,
    )


def stream_demux(
    lengths: _hints.Table,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Gives a run of items to each output in turn.

    It has an output for each length, out0, out1… A last, partial turn is dropped with a warning. Takes any type.

    Runs on the host or an OpenCL device. Ports: input "in" (any).

    Parameters
    ----------
    lengths
        The items of each port in a turn. (list; required)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "stream_demux",
        lengths=lengths,
        name=name,
        device=device,
    )


def stream_mux(
    lengths: _hints.Table,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Takes a run of items from each input in turn.

    It has an input for each length, in0, in1…, and ends when one cannot fill its turn. Takes inputs of any one
    type.

    Runs on the host or an OpenCL device. Ports: output "out" (any).

    Parameters
    ----------
    lengths
        The items of each port in a turn. (list; required)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "stream_mux",
        lengths=lengths,
        name=name,
        device=device,
    )


def stream_to_packets(
    items: _hints.Integer | None = None,
    *,
    bursts: bool | None = None,
    metadata: _hints.Entries | None = None,
    name: str | None = None,
) -> _Block:
    """Cuts a stream into packets.

    A packet holds the next items, fewer at the end of the stream. With bursts, it holds the items from a
    burst_start label to a burst_end label, both included, and those between bursts are dropped and counted as
    outside_bursts; a burst that is too long goes on in another packet, counted as split_bursts. A packet has its
    items' labels. Its metadata has index, which is that of its first item, the stream's rate and frequency where
    known, and the entries of a burst_start label whose value is a mapping. Takes any type.

    Runs on the host. Ports: input "in" (any), output "out" (messages: Packets).

    Parameters
    ----------
    items
        Items in a packet, up to 64 MiB. With bursts it is the most, 8 MiB when absent. (integer, at least 1;
        optional, live)
    bursts
        Make a packet of each burst. (boolean; default false)
    metadata
        Entries to add to each packet's metadata. (mapping; optional, live)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "stream_to_packets",
        items=items,
        bursts=bursts,
        metadata=metadata,
        name=name,
    )


def stream_to_vector(
    size: _hints.Integer,
    *,
    tail: _typing.Literal["drop", "pad"] | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Gathers consecutive items into vectors.

    y[k] = x[k·size], …, x[k·size + size − 1].
    Takes any type: f32 becomes f32[size].

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    size
        How many items make a vector. (integer, 1 to 67108864; required)
    tail
        Whether a last, partial vector is dropped with a warning or padded with silence. (one of drop, pad;
        default drop)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "stream_to_vector",
        size=size,
        tail=tail,
        name=name,
        device=device,
    )


def streams_to_vector(
    ports: _hints.Integer | None = None,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Joins streams into frames, such as those of an array's antennas.

    Frame k is item k of each input in turn, until the shortest ends.
    Takes inputs of any one type: cf32 becomes cf32[ports], and frames are put end to end.

    Runs on the host or an OpenCL device. Ports: output "out" (any).

    Parameters
    ----------
    ports
        How many inputs there are: in0, in1… (integer, 1 to 4096; default 2)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "streams_to_vector",
        ports=ports,
        name=name,
        device=device,
    )


def subtract(
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Subtracts one stream from another.

    y = a − b, until the shorter input ends. Integers saturate, which is counted in clipped.
    Takes two inputs of one type: any but cu8.

    Runs on the host or an OpenCL device. Ports: input "a" (any), input "b" (any), output "out" (any).

    Parameters
    ----------
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "subtract",
        name=name,
        device=device,
    )


def symbol_demap(
    constellation: _typing.Any,
    *,
    output: _typing.Literal["bits", "indices", "soft"] | None = None,
    noise: _hints.Number | None = None,
    max_log: bool | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Decides which point of a constellation each symbol was.

    It undoes symbol_map. bits and indices are those of the nearest point, as u8. soft gives an f32 for each bit:
    ln(P(0)/P(1)) in Gaussian noise, to a relative RMS error under 1e-5, and 0 for a symbol that is not finite.
    The symbols must have the constellation's scale, as preamble_sync, ofdm_demod and equalizer give them; hard
    decisions on PSK need none. Takes cf32 or f32.

    Runs on the host or an OpenCL device. Ports: input "in" (cf32 or f32), output "out" (u8, or f32 for soft
    bits).

    Parameters
    ----------
    constellation
        A name such as bpsk, qpsk, 8psk, 16qam, 64qam or 4pam, or a list of points. (list or name; required)
    output
        What it gives for each symbol. (one of bits, indices, soft; default bits)
    noise
        The noise's RMS value, as the noise block has it, for soft bits; by default half the distance between
        points. (number, 0 to 1e15; optional, live)
    max_log
        Count only the nearest point with a 0 and the nearest with a 1, which is faster. For bpsk and qpsk it is
        exact. (boolean; default false)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "symbol_demap",
        constellation=constellation,
        output=output,
        noise=noise,
        max_log=max_log,
        name=name,
        device=device,
    )


def symbol_map(
    constellation: _typing.Any,
    *,
    input: _typing.Literal["bits", "indices"] | None = None,
    format: _typing.Literal["cf32", "f32"] | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Turns bits into the points of a constellation.

    A named constellation has a mean power of 1 and is Gray coded. In bpsk, qpsk, PAM and QAM the first bits
    choose the real part, and zeros are the lowest level, as slicer and 802.11a have it. In a list, point i
    stands for the bits of i, highest first. Zeros complete the last symbol. An index past the last point gives
    that point, and is counted as clipped. Takes a u8 for each bit or index, and gives cf32 or f32, exactly.

    Runs on the host or an OpenCL device. Ports: input "in" (u8), output "out" (cf32 or f32).

    Parameters
    ----------
    constellation
        A name such as bpsk, qpsk, 8psk, 16qam, 64qam or 4pam, or a list of points. (list or name; required)
    input
        What each input item is: a bit, or the index of a point. (one of bits, indices; default bits)
    format
        The output's type; f32 needs real points. (one of cf32, f32; default cf32)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "symbol_map",
        constellation=constellation,
        input=input,
        format=format,
        name=name,
        device=device,
    )


def symbol_sync(
    baud: _hints.Number,
    *,
    bandwidth: _hints.Number | None = None,
    tolerance: _hints.Number | None = None,
    monitor: bool | None = None,
    name: str | None = None,
) -> _Block:
    """Recovers the symbol clock, and gives one item a symbol.

    Gardner's detector steers a cubic interpolator to the middle of each symbol. It needs no carrier lock and no
    set level, but two-level or PSK symbols with no offset, after the matched filter, at 2 or more items a
    symbol. A clock that is too far off for the loop is found within about 1,000 symbols, also after any length
    of noise. It coasts through NaNs. A label goes on the next symbol. With 4 items a symbol and raised-cosine
    pulses, the symbols' RMS error is under 3%. Takes f32 or cf32.

    Runs on the host. Ports: input "in" (f32 or cf32), output "out" (The input's type, at the symbol rate).

    Parameters
    ----------
    baud
        Symbols a second. (number in Bd, at least 1e-3; required, live)
    bandwidth
        The loop's noise bandwidth; by default a hundredth of baud. A wider one locks sooner and jitters more.
        (number in Hz, at least 0; optional, live)
    tolerance
        How far the true symbol rate may be from baud, as a share of it. (number, 1e-9 to 0.2; default 0.05,
        live)
    monitor
        Add the output loop, of f32[3]: how early each symbol was taken, as a share of one; the items to the
        next; and their average. (boolean; default false)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "symbol_sync",
        baud=baud,
        bandwidth=bandwidth,
        tolerance=tolerance,
        monitor=monitor,
        name=name,
    )


def sync_word(
    word: str,
    *,
    errors: _hints.Integer | None = None,
    inverted: bool | None = None,
    key: str | None = None,
    name: str | None = None,
) -> _Block:
    """Labels each place where a word occurs in a stream of bits.

    The label is on the word's last bit, so the payload starts at the next. Its value has errors, the number of
    wrong bits, and inverted. Matches may overlap. Takes a u8 for each bit, as slicer gives, with any but 0 as 1,
    and passes them on unchanged.

    Runs on the host. Ports: input "in" (u8), output "out" (u8).

    Parameters
    ----------
    word
        Up to 64 bits, first bit first: hexadecimal as 0x1ACFFC1D, or binary as 0b0111 or 0111. Leading zeros
        count. (text; required, live)
    errors
        How many bits may be wrong. (integer, at least 0; optional, live)
    inverted
        Also match the word with every bit flipped, as BPSK may give it. (boolean; default false, live)
    key
        The label's key. (text; default sync)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "sync_word",
        word=word,
        errors=errors,
        inverted=inverted,
        key=key,
        name=name,
    )


def tcp_sink(
    address: str,
    *,
    listen: bool | None = None,
    persist: bool | None = None,
    drop: bool | None = None,
    buffer: _hints.Integer | None = None,
    name: str | None = None,
) -> _Block:
    """Writes raw items to a TCP server, or to every client.

    Takes any item type. The slowest receiver sets the pace, and one that leaves
    early fails the run, unless the sink is told to drop.

    Runs on the host. Ports: input "in" (any).

    Parameters
    ----------
    address
        HOST:PORT. No host is loopback, and * every interface. (text; required)
    listen
        Serve clients, and wait while there is none, rather than connect to a server. (boolean; default false)
    persist
        With listen, wait for another when the last receiver leaves early. The run still fails at its end.
        (boolean; default false)
    drop
        Never wait: a receiver that is behind loses items, and any may come and go. (boolean; default false)
    buffer
        With drop: items that are kept for each receiver; by default about two seconds. (integer, at least 0;
        optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "tcp_sink",
        address=address,
        listen=listen,
        persist=persist,
        drop=drop,
        buffer=buffer,
        name=name,
    )


def tcp_source(
    address: str,
    *,
    listen: bool | None = None,
    format: _hints.ItemType | None = None,
    rate: _hints.Number | None = None,
    frequency: _hints.Number | None = None,
    drop: bool | None = None,
    buffer: _hints.Integer | None = None,
    name: str | None = None,
) -> _Block:
    """Reads raw items from a TCP connection, until the sender closes it.

    Gives the stated item type. It connects, or with listen waits for one sender.

    Runs on the host. Ports: output "out" (any).

    Parameters
    ----------
    address
        HOST:PORT. No host is loopback, and * every interface. (text; required)
    listen
        Wait for the sender to connect, rather than connect to it. (boolean; default false)
    format
        Item type. (item type; optional)
    rate
        Sample rate. (number in Hz, at least 0; optional)
    frequency
        Centre frequency. (number in Hz; optional)
    drop
        When the buffer is full, drop items rather than hold the sender up. For a radio. (boolean; default false)
    buffer
        With drop: items that are kept while the graph is behind; by default about two seconds. (integer, at
        least 0; optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "tcp_source",
        address=address,
        listen=listen,
        format=format,
        rate=rate,
        frequency=frequency,
        drop=drop,
        buffer=buffer,
        name=name,
    )


def threshold(
    level: _hints.Number | None = None,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Tells where a stream is above a level.

    y = 1 where x > level, and otherwise 0.
    Takes any real type, and gives the same.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    level
        The highest value that gives 0. (number; default 0, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "threshold",
        level=level,
        name=name,
        device=device,
    )


def throttle(
    rate: _hints.Number | None = None,
    *,
    name: str | None = None,
) -> _Block:
    """Holds a stream to a rate by the wall clock.

    Item n passes n/rate seconds after the first came, in slices no longer than the run's latency. Pacing stops
    once the run is told to stop. A stream with no rate gets this one.
    Takes any type, and copies nothing.

    Runs on the host. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    rate
        Items a second; the stream's own rate when absent. (number in Hz, at least 0; optional, live)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "throttle",
        rate=rate,
        name=name,
    )


def transpose(
    rows: _hints.Integer,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Turns the columns of some frames into frames, as a radar's corner turn does.

    Each rows frames of L elements give L frames of rows: y[j][i] = x[i][j]. The two axes change places. A last,
    partial matrix is dropped with a warning.
    Takes any type.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    rows
        Input frames in a matrix. (integer, 1 to 67108864; required)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "transpose",
        rows=rows,
        name=name,
        device=device,
    )


def udp_sink(
    address: str,
    *,
    payload: _hints.Integer | None = None,
    sequence: bool | None = None,
    send_eof: bool | None = None,
    name: str | None = None,
) -> _Block:
    """Sends raw items as UDP datagrams.

    Takes any item type, and fills each datagram but the last with whole items. It
    sends as fast as items come, so put a throttle after a file.

    Runs on the host. Ports: input "in" (any).

    Parameters
    ----------
    address
        The receiver, as HOST:PORT. No host is loopback. (text; required)
    payload
        The most bytes in a datagram, with any sequence number. (integer, 1 to 65507; default 1472)
    sequence
        Start each datagram with a 64-bit sequence number. (boolean; default false)
    send_eof
        End the stream with an empty datagram. (boolean; default false)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "udp_sink",
        address=address,
        payload=payload,
        sequence=sequence,
        send_eof=send_eof,
        name=name,
    )


def udp_source(
    address: str,
    *,
    format: _hints.ItemType | None = None,
    rate: _hints.Number | None = None,
    frequency: _hints.Number | None = None,
    sequence: bool | None = None,
    buffer: _hints.Integer | None = None,
    name: str | None = None,
) -> _Block:
    """Reads raw items from UDP datagrams, until an empty one comes.

    Gives the stated item type. Losses become gap labels, and are counted and
    reported; those in the network show only with sequence.

    Runs on the host. Ports: output "out" (any).

    Parameters
    ----------
    address
        Where to listen, as HOST:PORT. No host is loopback, and * every interface. (text; required)
    format
        Item type. (item type; optional)
    rate
        Sample rate. (number in Hz, at least 0; optional)
    frequency
        Centre frequency. (number in Hz; optional)
    sequence
        Each datagram starts with a 64-bit sequence number, by which they are put in order and losses show.
        (boolean; default false)
    buffer
        Items that are kept while the graph is behind; by default about two seconds. (integer, at least 0;
        optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "udp_source",
        address=address,
        format=format,
        rate=rate,
        frequency=frequency,
        sequence=sequence,
        buffer=buffer,
        name=name,
    )


def variable_delay(
    items: _hints.Integer | None = None,
    *,
    name: str | None = None,
) -> _Block:
    """Delays a stream by a number of items that can change while it runs.

    y[n] = x[n − items], with zeros first, also in an unsigned type. Raising items puts in as many zeros, and
    lowering it drops as many items, which are counted as dropped. Takes any type. delay copies nothing, and can
    start a loop.

    Runs on the host. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    items
        The delay. A negative one drops the first items. (integer, -1e12 to 1e12; optional, live)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "variable_delay",
        items=items,
        name=name,
    )


def varicode_decode(
    *,
    name: str | None = None,
) -> _Block:
    """Decodes the bits of PSK31's Varicode as text.

    Each 00 ends a character. A code that stands for none is counted as failed. Takes and gives u8.

    Runs on the host. Ports: input "in" (u8: Bits), output "out" (u8: Text).

    Parameters
    ----------
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "varicode_decode",
        name=name,
    )


def varicode_encode(
    *,
    name: str | None = None,
) -> _Block:
    """Codes text as the bits of PSK31's Varicode.

    Each ASCII character gives its code of 1 to 10 bits, and then 00. Any other byte is sent as ?, and counted as
    replaced. Takes and gives u8.

    Runs on the host. Ports: input "in" (u8: Text), output "out" (u8: Bits).

    Parameters
    ----------
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "varicode_encode",
        name=name,
    )


def vector_source(
    values: _hints.Table,
    *,
    format: _hints.ItemType | None = None,
    repeat: bool | None = None,
    rate: _hints.Number | None = None,
    labels: _hints.Table | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Gives a list of values, once or over and over.

    The values are not scaled: in u8, 1 is 1. A complex one is written [re, im]. A vector holds consecutive
    values. Labels repeat with the list. Gives any type.

    Runs on the host or an OpenCL device. Ports: output "out" (any).

    Parameters
    ----------
    values
        The elements. (list; required, live)
    format
        The item type. (item type; default f32)
    repeat
        Start again at the end. (boolean; default false)
    rate
        Items a second. (number in Hz, at least 0; optional)
    labels
        Labels, each with index, key and value. (list; optional)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "vector_source",
        values=values,
        format=format,
        repeat=repeat,
        rate=rate,
        labels=labels,
        name=name,
        device=device,
    )


def vector_to_stream(
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Gives each element of a vector as an item.

    y[k·size + i] = element i of x[k].
    Takes any type: f32[size] becomes f32.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "vector_to_stream",
        name=name,
        device=device,
    )


def vector_to_streams(
    ports: _hints.Integer | None = None,
    *,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Parts frames into streams.

    Item k of output i is element i of frame k, or where a frame has more elements than there are ports, its i-th
    equal part.
    Takes frames of any type.

    Runs on the host or an OpenCL device. Ports: input "in" (any).

    Parameters
    ----------
    ports
        How many outputs there are: out0, out1… (integer, 1 to 4096; default 2)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "vector_to_streams",
        ports=ports,
        name=name,
        device=device,
    )


def vita49_source(
    address: str,
    *,
    format: _hints.ItemType | None = None,
    bits: _hints.Integer | None = None,
    rate: _hints.Number | None = None,
    frequency: _hints.Number | None = None,
    stream: _hints.Integer | None = None,
    buffer: _hints.Integer | None = None,
    name: str | None = None,
) -> _Block:
    """Receives a stream of VITA 49 packets over UDP, DIFI's among them.

    Gives the samples of signal packets, in order. Their timestamps become time labels,
    and losses gap labels, which are counted and reported. Context packets set the
    rate and the centre frequency. An empty datagram ends the stream.

    Runs on the host. Ports: output "out" (any).

    Parameters
    ----------
    address
        Where to listen, as HOST:PORT. No host is loopback, and * every interface. VITA 49's usual port is 4991.
        (text; required)
    format
        Item type. A context packet that says another fails the run. (item type; default ci16)
    bits
        Bits in each integer, where the sender packs fewer than format has, such as 12. They arrive
        left-justified. (integer, 0 to 32; optional)
    rate
        Sample rate, until a context packet tells it. (number in Hz, at least 0; optional)
    frequency
        Centre frequency, until a context packet tells it. (number in Hz; optional)
    stream
        The stream identifier to take. When absent, that of the first signal packet. (integer; optional)
    buffer
        Items that are kept while the graph is behind; by default about two seconds. (integer, at least 0;
        optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "vita49_source",
        address=address,
        format=format,
        bits=bits,
        rate=rate,
        frequency=frequency,
        stream=stream,
        buffer=buffer,
        name=name,
    )


def viterbi(
    polynomials: _hints.Table | None = None,
    *,
    invert: _hints.Table | None = None,
    puncture: _typing.Any = None,
    mode: _typing.Literal["streaming", "terminated", "truncated", "tail_biting"] | None = None,
    frame: _hints.Integer | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Decodes a convolutional code from soft bits.

    Give it the parameters of conv_encode. It gives exactly one bit for each step, with no lag and the last ones
    included. Soft bits are positive for 0, and of any scale; 0 and NaN say nothing, and an infinity is certain.
    The input must start on a step or a frame. Constraint lengths up to 9 also run on a device, with the same
    result.

    Runs on the host or an OpenCL device. Ports: input "in" (f32: Soft bits, positive for 0), output "out" (u8:
    Bits).

    Parameters
    ----------
    polynomials
        2 to 8 generators; by default [0o171, 0o133], in octal. (list; optional)
    invert
        For each polynomial, whether its bit is inverted. (list; optional)
    puncture
        2/3, 3/4, 5/6 or 7/8 for two polynomials, as in DVB and CCSDS; or a pattern over the coded bits with 1
        for each that is sent. It starts anew in each frame. (list or rate; optional)
    mode
        Other than streaming, how a frame ends: with zeros that clear the state, abruptly, or in the state in
        which it began. (one of streaming, terminated, truncated, tail_biting; default streaming)
    frame
        Data bits in a frame, for the modes that have frames. (integer, 0 to 1048576; optional)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "viterbi",
        polynomials=polynomials,
        invert=invert,
        puncture=puncture,
        mode=mode,
        frame=frame,
        name=name,
        device=device,
    )


def window(
    size: _hints.Integer | None = None,
    *,
    window: str | None = None,
    beta: _hints.Number | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Weights each frame with a window.

    y[n] = x[n]·w[n mod size], where n counts elements and w is periodic, as scipy.signal.get_window makes it.
    The relative RMS error is under 1e-6.
    Takes f32 or cf32, as plain items or frames, and gives the same.

    Runs on the host or an OpenCL device. Ports: input "in" (any), output "out" (any).

    Parameters
    ----------
    size
        Elements in a frame; needed unless the input is frames already. (integer, 0 to 16777216; optional)
    window
        The weights: none, hann, hamming, blackman, blackman_harris, nuttall, flattop, bartlett or kaiser. (text;
        default hann, live)
    beta
        Shape of the kaiser window; 0 stands for the default. (number, 0 to 700; default 8.6, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "window",
        size=size,
        window=window,
        beta=beta,
        name=name,
        device=device,
    )


def xor(
    ports: _hints.Integer | None = None,
    *,
    value: _hints.Integer | None = None,
    name: str | None = None,
    device: str | None = None,
) -> _Block:
    """Gives the bitwise XOR of its inputs, or of one input and a value.

    It ends with the shortest input. Takes any one type of real integers.

    Runs on the host or an OpenCL device. Ports: output "out" (any).

    Parameters
    ----------
    ports
        How many inputs there are: in0, in1… By default 2, or with value one, named in. (integer, 1 to 64;
        optional)
    value
        A constant operand. (integer; optional, live)
    name
        The block's name, in errors, counters and changes.
    device
        Where it runs, whatever the call says.
    """
    return _Block(
        "xor",
        ports=ports,
        value=value,
        name=name,
        device=device,
    )


def zmq_message_sink(
    address: str,
    *,
    pattern: _typing.Literal["push", "pub", "rep"] | None = None,
    listen: bool | None = None,
    name: str | None = None,
) -> _Block:
    """Sends messages to one of GNU Radio's ZMQ Message Sources.

    A packet goes as a PDU, without its labels, and a mapping as a dictionary. The slowest receiver sets the
    pace.

    Runs on the host. Ports: input "in" (messages).

    Parameters
    ----------
    address
        HOST:PORT or tcp://HOST:PORT. No host is loopback, and * every interface. (text; required)
    pattern
        push waits for a receiver, and rep for its request; pub sends to all that are there, and discards while
        there is none. (one of push, pub, rep; default push)
    listen
        Bind, rather than connect. (boolean; default true)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "zmq_message_sink",
        address=address,
        pattern=pattern,
        listen=listen,
        name=name,
    )


def zmq_message_source(
    address: str,
    *,
    pattern: _typing.Literal["pull", "sub", "req"] | None = None,
    listen: bool | None = None,
    name: str | None = None,
) -> _Block:
    """Receives messages from one of GNU Radio's ZMQ Message Sinks.

    A PDU becomes a packet, and a dictionary or a named value a mapping. What is no message of GNU Radio's is
    dropped with a warning, and counted as failed. It waits for the sender, reconnects, and never ends by itself.

    Runs on the host. Ports: output "out" (messages).

    Parameters
    ----------
    address
        HOST:PORT or tcp://HOST:PORT. No host is loopback, and * every interface. (text; required)
    pattern
        It goes with the sender's push, pub or rep. (one of pull, sub, req; default pull)
    listen
        Bind, rather than connect. (boolean; default false)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "zmq_message_source",
        address=address,
        pattern=pattern,
        listen=listen,
        name=name,
    )


def zmq_sink(
    address: str,
    *,
    pattern: _typing.Literal["push", "pub", "rep"] | None = None,
    listen: bool | None = None,
    topic: str | None = None,
    tags: bool | None = None,
    persist: bool | None = None,
    drop: bool | None = None,
    buffer: _hints.Integer | None = None,
    name: str | None = None,
) -> _Block:
    """Sends a stream to GNU Radio's ZMQ PULL, SUB or REQ Source.

    Takes any item type, and with tags passes its labels. The slowest receiver sets
    the pace. With push, one that leaves early fails the run. Neither holds with drop.

    Runs on the host. Ports: input "in" (any).

    Parameters
    ----------
    address
        HOST:PORT or tcp://HOST:PORT. No host is loopback, and * every interface. (text; required)
    pattern
        push waits for a receiver, and rep for its requests; pub sends to all that are there, and discards while
        there is none. (one of push, pub, rep; default push)
    listen
        Bind, rather than connect. (boolean; default true)
    topic
        With pub: the key by which receivers filter. (text; optional)
    tags
        Pass labels as tags. (boolean; default false)
    persist
        With push, wait for another when the last receiver leaves early. The run still fails at its end.
        (boolean; default false)
    drop
        Never wait: a receiver that is behind loses items, and any may come and go. (boolean; default false)
    buffer
        With drop: items that are kept for each receiver; by default about two seconds. (integer, at least 0;
        optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "zmq_sink",
        address=address,
        pattern=pattern,
        listen=listen,
        topic=topic,
        tags=tags,
        persist=persist,
        drop=drop,
        buffer=buffer,
        name=name,
    )


def zmq_source(
    address: str,
    *,
    pattern: _typing.Literal["pull", "sub", "req"] | None = None,
    listen: bool | None = None,
    topic: str | None = None,
    tags: bool | None = None,
    format: _hints.ItemType | None = None,
    rate: _hints.Number | None = None,
    frequency: _hints.Number | None = None,
    buffer: _hints.Integer | None = None,
    name: str | None = None,
) -> _Block:
    """Reads a stream from GNU Radio's ZMQ PUSH, PUB or REP Sink.

    Gives the stated item type, and with tags the sender's tags as labels. It waits
    for the sender, reconnects, and never ends by itself.

    Runs on the host. Ports: output "out" (any).

    Parameters
    ----------
    address
        HOST:PORT or tcp://HOST:PORT. No host is loopback, and * every interface. (text; required)
    pattern
        pull and req hold the sender up when the graph is behind; sub drops, and reports it. (one of pull, sub,
        req; default pull)
    listen
        Bind, rather than connect. (boolean; default false)
    topic
        With sub: the sender's key. (text; optional)
    tags
        The sender passes tags. They become labels, and show what it dropped. (boolean; default false)
    format
        Item type. (item type; optional)
    rate
        Sample rate. (number in Hz, at least 0; optional)
    frequency
        Centre frequency. (number in Hz; optional)
    buffer
        With sub: items that are kept while the graph is behind; by default about two seconds. (integer, at least
        0; optional)
    name
        The block's name, in errors, counters and changes.
    """
    return _Block(
        "zmq_source",
        address=address,
        pattern=pattern,
        listen=listen,
        topic=topic,
        tags=tags,
        format=format,
        rate=rate,
        frequency=frequency,
        buffer=buffer,
        name=name,
    )
