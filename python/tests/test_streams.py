"""Runs that last from one array to the next."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import flowrun as fr

random = np.random.default_rng(2)
X = np.arange(1, 9, dtype=np.float32)


@pytest.mark.parametrize("options", [{}, {"device": "cl-cpu"}, {"device": "cl-cpu", "transfer": "staged"}], ids=str)
def test_each_array_gives_all_that_it_can_and_the_whole_is_one_call(options):
    x, taps = random.normal(size=400_003).astype(np.float32), random.normal(size=30)
    cuts = [0, 7, 7, 8, 1000, 300_000, *range(300_100, 302_000, 100), len(x)]
    got = list(fr.fir(taps, decimate=10).stream((x[a:b] for a, b in itertools.pairwise(cuts)), **options))
    assert [len(y) for y in got] == [b // 10 - a // 10 for a, b in itertools.pairwise(cuts)] + [1]
    assert np.allclose(np.concatenate(got), np.convolve(x, taps)[: len(x) : 10], atol=1e-4)


def test_the_caller_may_fill_one_buffer_again_and_again():
    def arrays():
        a, b = np.empty(3_000_000, np.float32), np.empty(1_000_000, np.float32)
        for i in range(3):
            a[:], b[:] = i, 10 * i
            yield a if i == 0 else a[:0], b
            a[:] = b[:] = -1

    got = list(fr.add().stream(arrays()))
    assert [(len(y), y.min(), y.max()) for y in got] == [(1_000_000, 10 * i, 10 * i) for i in range(3)]


def test_no_arrays_and_a_graph_that_ends_first():
    assert list(fr.copy().stream([])) == []
    assert np.concatenate(list(fr.head(20).stream(itertools.repeat(X)))).tolist() == np.resize(X, 20).tolist()


def test_messages_come_with_the_array_that_caused_them():
    with (fr.stream_to_packets(items=4) >> fr.packets_to_stream(format="f32") >> fr.probe(items=8)).stream() as run:
        assert [run.push(X + i) for i in range(50)] == [[8 + i] for i in range(50)]


@pytest.mark.parametrize("device", ["cpu", "cl-cpu"])
def test_live_parameters(device):
    gain = fr.multiply_const(1)
    with (gain >> fr.fir([1.0], name="filter")).stream(device=device) as run:
        run.set(gain, value=2)
        assert run.push(X).tolist() == (2 * X).tolist()
        run.set(gain, value=3)
        run.set("filter", "taps", np.array([2.0]))
        assert run.push(X).tolist() == (6 * X).tolist()
        assert {(label.index, label.key) for label in run.labels} == {(8, "param")}
        run.set(gain, value=fr.At(20, 0))
        assert run.push(X).tolist() == [6, 12, 18, 24, 0, 0, 0, 0]
        with pytest.raises(fr.Error, match="interpolate"):
            run.set("filter", interpolate=2)
        assert list(run.get("filter", "taps")) == [2] and run.stats["blocks"]["filter"]["items_in"] == 24
    assert run.stats["blocks"]["filter"]["items_out"] == 24
    with pytest.raises(fr.Error, match="ended"):
        run.set(gain, value=1)


def test_a_change_that_parts_fused_blocks_applies_to_the_next_array():
    def first_array(_):
        gain = fr.multiply_const(1)
        with (gain >> fr.fir([1.0])).stream(device="cpu") as run:
            run.set(gain, value=2)
            return run.push(X).tolist()

    with ThreadPoolExecutor(8) as busy:  # so that the old source is slow to wake
        assert list(busy.map(first_array, range(600))) == [(2 * X).tolist()] * 600


def test_a_refused_array_leaves_the_stream_as_it_was():
    run = fr.fir([1, 1], decimate=2).stream()
    assert run.push(X[:3]).tolist() == [1]
    with pytest.raises(fr.DtypeError, match="began with f32, and this array is cf64"):
        run.push(X.astype(complex))
    assert run.push([4, 5], labels=[fr.Label(1, "five")]).tolist() == [5]
    assert run.close().tolist() == [9] and run.labels == [fr.Label(2, "five")]
    with pytest.raises(fr.Error, match="closed"):
        run.push(X)


def test_what_came_before_a_fault_is_delivered():
    got = []
    with pytest.raises(fr.Error, match="packets_to_stream"):
        for y in fr.packets_to_stream(format="u8").stream([[b"ab"], [b"c", 1.5], [b"d"]]):
            got += y.tolist()
    assert bytes(got) == b"abc"
    for _ in range(20):
        with pytest.raises(fr.Error, match="packets_to_stream"):
            fr.packets_to_stream(format="u8").stream().push([1.5])


def test_an_endless_source_is_read_steered_and_stopped():
    gain = fr.multiply_const(1)
    chain = fr.signal_source(wave="constant", format="f32") >> gain >> fr.fir(np.ones(64) / 64)
    with chain.stream() as run:
        assert np.isclose(next(run)[-1], 1)
        steering = threading.Thread(target=lambda: run.set(gain, value=2))
        steering.start()
        assert any(len(y) and np.isclose(y[-1], 2) for y in run)
        steering.join()
    assert run.stats["blocks"]["fir"]["items_out"] > 0


def test_several_streams_and_calls_at_once():
    runs = [fr.delay(i).stream() for i in range(12)]
    got = [[run.push(X + turn) for run in runs] + [fr.copy()(X)] for turn in range(3)]
    for i in range(12):
        assert np.concatenate([turn[i] for turn in got]).tolist() == [0] * i + [*X, *X + 1, *X + 2]
