"""Graphs with several ends, topology files, labels, messages and counters."""

import datetime
import pathlib
import subprocess

import numpy as np
import pytest

import flowrun as fr
from flowrun._engine import find_binary

TOPOLOGIES = pathlib.Path(__file__).parents[2] / "topologies"
X = np.arange(1, 9, dtype=np.float32)


def lists(arrays):
    return [array.tolist() for array in arrays]


def test_tuples_split_and_join():
    double, delay = fr.multiply_const(2), fr.delay(1)
    assert lists((fr.copy() >> (double, fr.add_const(1)))(X)) == lists([2 * X, X + 1])
    assert ((double, fr.add_const(1)) >> fr.subtract())(X, 10 * X).tolist() == (-8 * X - 1).tolist()
    assert (fr.input() >> (fr.copy(), delay) >> fr.subtract())(X).tolist() == [1] * 8
    assert lists(fr.deinterleave(ports=2)(X)) == lists([X[::2], X[1::2]])
    assert (fr.deinterleave() >> (double, fr.copy()) >> fr.interleave())(X).tolist() == [2, 2, 6, 4, 10, 6, 14, 8]


def test_a_block_may_be_used_twice():
    double = fr.multiply_const(2)
    twice = double >> double
    assert (twice >> twice)(X).tolist() == (16 * X).tolist()
    assert (fr.input() >> (double, double) >> fr.add())(X).tolist() == (4 * X).tolist()
    assert double(X).tolist() == (2 * X).tolist()


def test_named_ends_and_ports():
    a, b, less = fr.input("a", rate=5), fr.input("b"), fr.subtract()
    graph = fr.Graph(b >> less["b"] >> fr.output("less"), a >> less["a"], a >> fr.output("same"))
    result = graph.run({"a": 3 * X, "b": X})
    assert lists([result.output["less"], result.output["same"]]) == lists([2 * X, 3 * X])
    assert result.rate["same"] == 5
    with pytest.raises(fr.Error, match="inputs are"):
        graph({"a": X})
    with pytest.raises(fr.Error, match="has 2 inputs: a, b"):
        (fr.copy() >> less)(X)
    with pytest.raises(fr.Error, match='no input "c"'):
        (fr.copy() >> less["c"])(X, X, X)


def test_a_feedback_loop():
    total = fr.add()
    graph = fr.Graph(fr.input() >> total["a"] >> fr.output(), total >> fr.delay(1) >> total["b"])
    assert graph(X).tolist() == np.cumsum(X).tolist()


def test_sources_and_sinks_follow_the_working_directory(tmp_path, monkeypatch):
    fr.copy()(X)
    monkeypatch.chdir(tmp_path)
    assert fr.file_sink(pathlib.Path("x.f32"))(X) is None
    assert np.array_equal(np.fromfile(tmp_path / "x.f32", np.float32), X)
    assert np.array_equal(fr.file_source("x.f32")(), X)
    tone = (fr.signal_source(rate=100, frequency=10) >> fr.head(50))()
    assert np.allclose(tone, np.exp(0.2j * np.pi * np.arange(50)), atol=1e-5)


def test_only_a_relative_path_needs_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "taps.txt").write_text("2")
    (tmp_path / "k.cl").write_text("kernel void k(global const float *x, global float *y) { y[0] = x[0]; }")
    file = tmp_path / "save.yaml"
    file.write_text(
        "vars: {taps: taps.txt, to: y.f32}\nports: {inputs: {in: f}}\nconnect: [f -> s]\n"
        "blocks: {f: {type: fir, taps: {file: '${taps}'}}, s: {type: file_sink, path: '${to}'}}"
    )
    monkeypatch.chdir(tmp_path)
    fr.copy()(X)  # the engine stays here, where it would find the files
    (tmp_path / "gone").mkdir()
    monkeypatch.chdir("gone")
    (tmp_path / "gone").rmdir()

    def change_source():
        with fr.opencl_kernel(source=tmp_path / "k.cl", name="k").stream() as stream:
            stream.push(X)
            stream.set("k", source="k.cl")

    for path, use in [
        ("no/x.f32", lambda: fr.file_sink("no/x.f32")(X)),
        ("taps.txt", lambda: fr.fir({"file": "taps.txt"})(X)),
        ("headers", lambda: fr.opencl_kernel(source=tmp_path / "k.cl", include=["headers"])(X)),
        ("k.cl", change_source),
        ("save.yaml", lambda: fr.load("save.yaml")),
        ("x.f32", lambda: fr.load(file, to="x.f32")(X)),
        ("taps.txt", lambda: fr.load(file, taps="taps.txt")(X)),
    ]:
        with pytest.raises(fr.Error, match=f"{path} is relative, and the working directory has been removed"):
            use()
    fr.load(file)(X)
    assert np.array_equal(fr.file_source(tmp_path / "y.f32")(), fr.fir({"file": str(tmp_path / "taps.txt")})(X))


def test_a_topology_file_gives_what_the_command_does(tmp_path):
    x = np.exp(1j * 40 * np.sin(np.arange(100_000) * 0.003)).astype(np.complex64)
    x.tofile(tmp_path / "in.cf32")
    variables = {"input": tmp_path / "in.cf32", "rate": 1.92e6, "output": tmp_path / "out.i16"}
    flags = [f"--set={key}={value}" for key, value in variables.items()]
    subprocess.run([find_binary(), TOPOLOGIES / "fm.yaml", *flags], check=True, capture_output=True)
    want = np.fromfile(variables["output"], np.int16).reshape(-1, 2)
    variables["output"].unlink()

    assert fr.load(TOPOLOGIES / "fm.yaml", **variables).run().stats["blocks"]["demod"]["items_in"] == 20_000
    assert np.abs(np.fromfile(variables["output"], np.int16) - want.ravel()).max() <= 1
    got = fr.load(TOPOLOGIES / "fm.yaml", inputs="tuner/in", outputs="speaker/out")(x, rate=1.92e6)
    assert want.any() and np.abs(got - want).max() <= 1
    with pytest.raises(fr.Error, match='fm.yaml.*no source named "in"\n.*tuner/in'):
        fr.load(TOPOLOGIES / "fm.yaml", inputs="in")(x)


def test_a_composite_file_is_a_block(tmp_path):
    path = tmp_path / "level.yaml"
    path.write_text("""
vars: {taps: [1]}
ports: {inputs: {in: [filter, sum.b]}, outputs: {out: sum}}
blocks: {filter: {type: fir, taps: "${taps}"}, sum: {type: add}}
connect: [filter -> sum.a]
""")
    level = fr.load(path, taps=np.array([0, 1.0]))
    assert level(X).tolist() == (2 * X - 1).tolist()
    assert (level >> level)(X).tolist() == np.convolve(X, [1, 2, 1])[:8].tolist()
    with pytest.raises(fr.Error, match="level.yaml.*unknown variable"):
        fr.load(path, tap=1)(X)


VALUES = [
    None, True, -(2**63), 2**64 - 1, -1.5, 1 - 2j, "µ", "\udcff", b"\0", [1, [2.0]], {"a": {"b": None}},
    np.datetime64("1969-12-31T23:59:59.000000001"), datetime.timedelta(seconds=-1.5), fr.Label(3, "k", 1), fr.At(4, 2),
]  # fmt: skip


def test_labels_keep_their_values_and_follow_their_items():
    labels = [fr.Label(10 * i, "note", value) for i, value in enumerate(VALUES)]
    result = fr.keep_one_in_n(10).run(np.ones(1000), labels=labels[::-1], rate=1e3, frequency=1e6)
    assert result.labels == [fr.Label(i, "note", value) for i, value in enumerate(VALUES)]
    assert [type(label.value) for label in result.labels] == list(map(type, VALUES))
    assert (result.rate, result.frequency) == (100, 1e6)
    assert fr.keep_one_in_n(2).run(X, labels=[fr.Label(4, "rate", 10)], rate=1).labels == [fr.Label(2, "rate", 5)]
    with pytest.raises(fr.Error, match="on item 8 of 8"):
        fr.copy()(X, labels=[fr.Label(8, "late")])


def test_messages_are_lists():
    assert fr.probe(measure="mean", items=4)(X) == [2.5, 6.5]
    packets = fr.stream_to_packets(items=4)(X, labels=[fr.Label(5, "here")])
    assert lists(p.payload for p in packets) == lists(X.reshape(2, 4)) and packets[1].labels == [fr.Label(1, "here")]
    assert fr.packets_to_stream(format=np.float32)(packets * 5000).tolist() == X.tolist() * 5000
    with pytest.raises(fr.Error, match="packets_to_stream"):
        fr.packets_to_stream(format="f32")([1])


def test_counters_and_the_plan():
    chain = fr.multiply_const(100, name="loud") >> fr.convert("i16")
    stats = chain.run(X).stats
    assert stats["blocks"]["loud"]["items_in"] == 8 and stats["blocks"]["convert"]["counters"] == {"clipped": 8}
    devices = {block["name"]: block["device"] for block in chain.plan(X, device="cl-cpu")["blocks"]}
    assert devices["loud"] != "host"
