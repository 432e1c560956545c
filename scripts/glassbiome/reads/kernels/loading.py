"""The `kernel` decorator, and the cache of compiled kernels.

Importing numba and loading its own cache takes 0.7 s, in each of a study's many jobs. So we cache the machine code that
numba makes, and load it with llvmlite alone, in a few hundredths of a second.
"""

import ctypes
import hashlib
import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from threading import Lock
from types import FunctionType
from typing import Any, ParamSpec

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from glassbiome.reads.files import publish

Arguments = ParamSpec("Arguments")

ENTRY = "kernel"
_lock = Lock()


def kernel(function: Callable[Arguments, int]) -> Callable[Arguments, int]:
    """Run `function`, and the plain functions that it calls, as machine code that does not hold Python's lock.

    It takes integers, contiguous arrays and named tuples of them, and returns an integer. It cannot make arrays or
    raise errors, and no index is checked.
    """

    @wraps(function)
    def call(*arguments: Arguments.args, **_: Arguments.kwargs) -> int:
        words: list[int] = []
        records: dict[str, type] = {}
        unpacking = ", ".join(_flatten(argument, words, records) for argument in arguments)
        with _lock:
            entry, _engine = _load(function, unpacking, tuple(records.values()))
        buffer = (ctypes.c_int64 * len(words))(*words)
        return entry(buffer, buffer)

    return call


def cache_folders() -> list[Path]:
    """Where compiled kernels are looked for. A new one goes to the first folder that can be written."""
    user = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    return [Path(__file__).parent / "__pycache__", user / "glassbiome", Path(".snakemake", "glassbiome")]


def _flatten(value: Any, words: list[int], records: dict[str, type]) -> str:
    """Add a value to `words`, and return the expression with which compiled code gets it back."""
    first = len(words)
    if isinstance(value, np.ndarray):
        if value.ndim != 1 or not value.flags.c_contiguous:
            raise ValueError("A kernel takes only contiguous arrays of one dimension")
        words += [value.ctypes.data, len(value)]
        return f"carray(addresses[{first}], numbers[{first + 1}], np.{value.dtype.type.__name__})"
    if isinstance(value, tuple):
        records[type(value).__name__] = type(value)
        return f"{type(value).__name__}({', '.join(_flatten(field, words, records) for field in value)})"
    words.append(value)
    return f"numbers[{first}]"


@cache
def _load(function: FunctionType, unpacking: str, records: tuple[type, ...]) -> tuple[Callable[..., int], object]:
    """The compiled function, and the engine that owns its memory."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    processor = {"cpu": llvm.get_host_cpu_name(), "features": llvm.get_host_cpu_features().flatten()}
    machine = llvm.Target.from_default_triple().create_target_machine(**processor, opt=3, jit=True)

    used = dict(_used_by(function))
    functions = [function, *(value for value in used.values() if isinstance(value, FunctionType))]
    sources = {Path(each.__code__.co_filename) for each in functions} | {*Path(__file__).parent.glob("*.py")}
    constants = sorted((name, value) for name, value in used.items() if isinstance(value, int))
    fields = [vars(record)["_fields"] for record in records]
    digest = hashlib.sha256(repr([llvmlite.__version__, processor, unpacking, constants, fields]).encode())
    digest.update(b"".join(sorted(path.read_bytes() for path in sources)))
    paths = [folder / f"{function.__name__}-{digest.hexdigest()[:20]}.o" for folder in cache_folders()]

    code = _read_first(paths)
    if code is None:
        from glassbiome.reads.kernels.compiler import compile_kernel

        code = machine.emit_object(compile_kernel(functions, unpacking, records, ENTRY))
        _write_first(paths, code)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    signature = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p)
    return signature(engine.get_function_address(ENTRY)), engine


def _used_by(function: FunctionType) -> Iterator[tuple[str, object]]:
    """The global names that a function uses, directly or through the functions that it calls, and their values."""
    for name in function.__code__.co_names:
        value = function.__globals__.get(name)
        yield f"{function.__module__}.{name}", value
        if isinstance(value, FunctionType):
            yield from _used_by(value)


def _read_first(paths: list[Path]) -> bytes | None:
    for path in paths:
        with suppress(OSError):
            return path.read_bytes()
    return None


def _write_first(paths: list[Path], code: bytes) -> None:
    for path in paths:
        draft = path.with_suffix(f".{uuid.uuid4().hex}")  # other jobs may be compiling the same kernel
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(code)
            publish(draft, path)
            return
