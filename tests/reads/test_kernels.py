"""The cache of compiled code."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassbiome.reads.kernels import bits
from glassbiome.reads.kernels.loading import kernel

PROGRAM = """
import sys
from pathlib import Path
from glassbiome.reads.kernels import loading
from helper import scale

folders = loading.cache_folders()
loading.cache_folders = lambda: [Path(__file__, "not a folder"), *folders[1:]]  # as in a read-only install

@loading.kernel
def scaled(number):
    return scale(number)

print(scaled(21), "compiled" if "numba" in sys.modules else "loaded")
"""


def test_a_read_only_install_compiles_once_and_again_when_a_called_function_changes(tmp_path):
    def run():
        env = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output([sys.executable, tmp_path / "program.py"], env=env, text=True).split()

    (tmp_path / "program.py").write_text(PROGRAM)
    (tmp_path / "helper.py").write_text("def scale(number): return 2 * number")
    assert [run(), run()] == [["42", "compiled"], ["42", "loaded"]]
    (tmp_path / "helper.py").write_text("def scale(number): return 3 * number")
    assert run() == ["63", "compiled"]


def summary(array, offset):
    word = bits.load_word(array, offset)
    bits.prefetch(array, offset)
    return word >> 16 << 16 | bits.count_ones(word) << 8 | bits.trailing_zeros(word | 1 << 62)


@given(st.binary(min_size=16, max_size=16), st.integers(0, 8))
def test_each_instruction_does_what_its_definition_says(data, offset):
    array = np.frombuffer(data, np.uint8)
    assert kernel(summary)(array, offset) == summary(array, offset)


def test_an_array_with_gaps_is_refused():
    with pytest.raises(ValueError, match="contiguous"):
        kernel(summary)(np.zeros(32, np.uint8)[::2], 0)
