"""Near misses among names, and the words that messages use for them."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

LISTED = 12


def fold(name: str) -> str:
    """A name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name).casefold()


def closest(name: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The choice most like `name`, if any is alike enough."""
    likeness, best = max(((_likeness(fold(name), fold(choice)), choice) for choice in choices), default=(0, None))
    return best if likeness >= cutoff else None


def suggestion(name: str, choices: Iterable[str]) -> str:
    """A sentence that offers the likely choice, or else lists the choices."""
    choices = list(dict.fromkeys(choices))
    if best := closest(name, choices):
        return f"Did you mean {best!r}?"
    return f"Choose from {listing(choices)}." if choices else "There is none to choose from."


def listing(names: Iterable[object]) -> str:
    """The first few names, and how many follow."""
    texts = list(map(repr, names))
    return ", ".join(texts[:LISTED]) + (f" and {len(texts) - LISTED} more" if len(texts) > LISTED else "")


def _likeness(one: str, other: str) -> float:
    ratio = SequenceMatcher(None, one, other).ratio()
    # Two swapped letters cost a short word too much of its ratio.
    return max(ratio, 0.9) if len(one) > 2 and sorted(one) == sorted(other) else ratio
