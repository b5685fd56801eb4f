"""Named inputs and outputs, and topology files."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._engine import working_directory
from ._errors import DtypeError, Error
from ._graph import Block


class _End(Block):
    """A name for one of a graph's inputs or outputs. The wiring puts an array in its place."""

    def _spec(self, name: str, alone: bool) -> None:
        return None


def input(name: str | None = None, *, rate: float | None = None, frequency: float | None = None) -> Block:
    """An input of a graph, which may feed several blocks, and have a rate and centre frequency of its own."""
    return _End("input", name=name, rate=rate, frequency=frequency)


def output(name: str | None = None) -> Block:
    """An output of a graph. Where all of them have names, a call returns a dict."""
    return _End("output", name=name)


class _File(Block):
    def __init__(self, path: str, name: str | None, file: dict[str, Any]) -> None:
        super().__init__(re.sub(r"[./]", "_", os.path.splitext(os.path.basename(path))[0]), name=name)
        self._file = {"path": path, **file}

    def _spec(self, name: str, alone: bool) -> dict[str, Any]:
        return {"name": name, "file": {**self._file, "prefix": "" if alone and not self.name else name + "/"}}

    def __repr__(self) -> str:
        return f"load({self._file['path']!r})"


def load(
    path: str | os.PathLike[str],
    /,
    *,
    inputs: str | Sequence[str] = (),
    outputs: str | Sequence[str] = (),
    name: str | None = None,
    **variables: Any,
) -> Block:
    """A topology file, with values for its variables, as ``--set`` gives them.

    Call it to run it. A file with ``ports`` is a block for a chain. So is any other, where ``inputs`` names
    sources and ``outputs`` sinks that give way to ports.
    """
    file = {
        "inputs": [inputs] if isinstance(inputs, str) else list(inputs),
        "outputs": [outputs] if isinstance(outputs, str) else list(outputs),
        "vars": {key: _written(value) for key, value in variables.items()},
    }
    path = os.fsdecode(path)
    if not os.path.isabs(path) and not working_directory():
        raise Error(
            f"the path {path} is relative, and the working directory has been removed\n"
            "  give an absolute path, or call os.chdir"
        )
    return _File(os.path.abspath(path), name, file)


def _written(value: Any) -> str:
    """Return a variable's value as a topology would have it."""
    match value:
        case np.ndarray() | np.generic():
            return _written(value.tolist())
        case str() | os.PathLike():
            return os.fsdecode(value)
        case bool() | int() | float():
            return repr(value).lower()
        case complex():
            return _written([value.real, value.imag])
        case list() | tuple():
            return f"[{', '.join(map(_written, value))}]"
        case dict():
            return f"{{{', '.join(f'{key}: {_written(entry)}' for key, entry in value.items())}}}"
    raise DtypeError(f"a variable cannot be {value!r}\n  give a number, text, a path, an array, a list or a dict")
