"""Keeping Python's garbage collector from slowing a build."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


@contextmanager
def rare_collections() -> Iterator[None]:
    """A build keeps nearly all that it makes, so searching that for cycles is wasted time."""
    usual = gc.get_threshold()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # Python would search it once more as it exits.
    try:
        yield
    finally:
        gc.freeze()  # With the next line, this makes every object old without a search.
        gc.unfreeze()
        gc.set_threshold(*usual)
