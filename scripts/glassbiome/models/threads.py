"""One thread for a fit.

Its matrices are small, so threads gain nothing, and they wait on each other when other jobs hold the cores.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")


def one_blas_thread() -> AbstractContextManager:
    return _thread_pools().limit(limits=1, user_api="blas")


def on_one_thread(items: Iterator[Item]) -> Iterator[Item]:
    """Make each item on one thread. The caller has its own setting back between them."""
    while True:
        with one_blas_thread():
            item = next(items, None)
        if item is None:
            return
        yield item


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
