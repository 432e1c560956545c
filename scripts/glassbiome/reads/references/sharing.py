"""Downloads and indexes, in a folder that several studies may share.

They are never a rule's outputs, which Snakemake deletes before a job and after a failure, while another study may be
reading them. The rule's output is a marker in the study's own results, which names what was made.
"""

import fcntl
from collections.abc import Callable
from pathlib import Path
from typing import Protocol


class Shared(Protocol):
    def identity(self) -> str | None:
        """A name that differs whenever the content does. None while the files that decide it are missing."""

    def files(self) -> list[Path]: ...

    def exists(self) -> bool: ...


def make_in_turn(shared: Shared, make: Callable[[], None], marker: Path, tell: Callable[[str], None]) -> None:
    """Call `make`, unless the files exist or another study makes them first. Then write the marker."""
    if not shared.exists():
        first = shared.files()[0]
        first.parent.mkdir(parents=True, exist_ok=True)
        # The kernel releases the lock when its process ends, so a killed run leaves none behind.
        with first.with_name(f".{first.name}.lock").open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                tell(f"Another study is making {first}. Waiting for it.")
                fcntl.flock(lock, fcntl.LOCK_EX)
            if not shared.exists():
                make()
    marker.write_text(shared.identity() or "", encoding="utf-8")
