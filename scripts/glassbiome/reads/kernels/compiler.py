"""Compiles a kernel with numba, into LLVM code that runs without numba."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import llvmlite.binding as llvm
import numpy as np
from llvmlite import ir
from numba import carray, cfunc, types
from numba.extending import lower_builtin, register_jitable, type_callable

from glassbiome.reads.kernels import bits

WORD, SMALL, FLAG = ir.IntType(64), ir.IntType(32), ir.IntType(1)


def compile_kernel(functions: Sequence[Any], unpacking: str, records: Sequence[type], name: str) -> llvm.ModuleRef:
    """A module whose C function `name` calls the first of `functions` on the arguments that `unpacking` rebuilds."""
    for function in functions:
        if function.__module__ != bits.__name__:
            _allow_in_kernels(function)
    scope = {"function": functions[0], "carray": carray, "np": np} | {record.__name__: record for record in records}
    exec(f"def entry(addresses, numbers): return function({unpacking})", scope)
    signature = types.int64(types.CPointer(types.voidptr), types.CPointer(types.int64))
    compiled = cfunc(signature, error_model="numpy")(scope["entry"])

    module = llvm.parse_assembly(compiled.inspect_llvm())
    module.get_function(compiled.native_name).name = name
    # Numba's runtime is named only on the paths that raise errors and free arrays, which a kernel never takes.
    runtime = [each.name for each in module.functions if each.is_declaration and not each.name.startswith("llvm.")]
    stubs = "".join(f'define void @"{each}"() {{ call void @llvm.trap() unreachable }}\n' for each in runtime)
    module.link_in(llvm.parse_assembly(f'target triple = "{module.triple}"\ndeclare void @llvm.trap()\n{stubs}'))
    return module


@cache
def _allow_in_kernels(function: Callable[..., Any]) -> None:
    register_jitable(error_model="numpy", forceinline=True)(function)


def _instruction(function: Callable[..., Any], *parameters: Any) -> Callable[[Any], Any]:
    """Give a function of `bits` the decorated implementation, which takes LLVM values and returns a word."""

    def register(build: Callable[..., ir.Value]) -> None:
        def lower(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Sequence[ir.Value]) -> ir.Value:
            values = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else context.cast(builder, value, kind, types.int64)
                for kind, value in zip(signature.args, arguments, strict=True)
            ]
            return build(builder, *values)

        type_callable(function)(lambda context: lambda first, second=None: types.int64)
        lower_builtin(function, *parameters)(lower)

    return register


@_instruction(bits.load_word, types.Array, types.Integer)
def _load_word(builder: ir.IRBuilder, data: ir.Value, offset: ir.Value) -> ir.Value:
    return builder.load(builder.bitcast(builder.gep(data, [offset]), WORD.as_pointer()), align=1)


@_instruction(bits.count_ones, types.Integer)
def _count_ones(builder: ir.IRBuilder, word: ir.Value) -> ir.Value:
    return builder.ctpop(word)


@_instruction(bits.trailing_zeros, types.Integer)
def _trailing_zeros(builder: ir.IRBuilder, word: ir.Value) -> ir.Value:
    return builder.cttz(word, FLAG(1))


@_instruction(bits.prefetch, types.Array, types.Integer)
def _prefetch(builder: ir.IRBuilder, data: ir.Value, index: ir.Value) -> ir.Value:
    address = builder.bitcast(builder.gep(data, [index]), ir.IntType(8).as_pointer())
    kind = ir.FunctionType(ir.VoidType(), [address.type, SMALL, SMALL, SMALL])
    prefetch = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
    builder.call(prefetch, [address, SMALL(0), SMALL(3), SMALL(1)])  # to be read, kept in every cache, and data
    return WORD(0)
