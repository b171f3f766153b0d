"""How many threads a call may use."""

import functools
import os

from . import _native
from .checks import whole

MAX_THREADS = 1024
_IMPORTING_PROCESS = os.getpid()
_usable_cores = functools.cache(_native.usable_cores)


def thread_count(threads: int | None) -> int:
    """`threads`, else `IMCOMPLEXITY_THREADS`, else one in a forked child, else the usable cores."""
    if threads is not None:
        return whole("threads", threads, 1, MAX_THREADS)
    if text := os.environ.get("IMCOMPLEXITY_THREADS", "").strip():
        return whole("IMCOMPLEXITY_THREADS", int(text) if text.isdecimal() else text, 1, MAX_THREADS)
    # A forked child is one of a data loader's workers, which already share out the cores.
    return _usable_cores() if os.getpid() == _IMPORTING_PROCESS else 1
