"""How the search is compiled with Numba, and the few primitives that it needs.

Numba's cache notices changes to `annealing.py` alone. After editing a kernel in another file, or
renaming a class that kernels take, delete this folder's `__pycache__`.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba
import numba.extending
import numpy as np
from numpy.typing import NDArray

from pgveil.mining.arrays import Positions

Rng = NDArray[np.uint64]
"""The state of a random number generator, in one 64-bit word."""

# Numba compiles a function again for each width of integer, and turns mixed signs into floats.
signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint64)

# No kernel allocates, and counting references to their many arrays would take most of the time.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel[F: Callable[..., object]](function: F) -> F:
    """A function that compiled code calls."""
    return cast(F, numba.extending.register_jitable(**_OPTIONS, forceinline=True)(function))


def entry_point[F: Callable[..., object]](function: F) -> F:
    """A compiled function that Python calls. Its machine code is kept for the next run."""
    compiled = numba.njit(**_OPTIONS, nogil=True)(function)
    with suppress(RuntimeError):  # neither the package's folder nor the user's cache is writable
        compiled.enable_caching()
    return cast(F, compiled)


def _popcount(context: Any, word: Any) -> Any:
    return numba.int64(numba.uint64), lambda _, builder, __, words: builder.ctpop(words[0])


popcount: Callable[[int], int] = numba.extending.intrinsic(_popcount)


@kernel
def lowest_bit(word: int) -> int:
    """The place of the lowest bit that is set."""
    return unsigned(popcount(~word & (word - unsigned(1))))


@kernel
def randrange(rng: Rng, limit: int) -> int:
    """A number below `limit`, from the high half of Knuth's 64-bit congruential generator."""
    rng[0] = rng[0] * unsigned(6364136223846793005) + unsigned(1442695040888963407)
    return signed((rng[0] >> unsigned(32)) * unsigned(limit) >> unsigned(32))


@kernel
def random_in_run(starts: Positions, run: int, rng: Rng) -> int:
    """A random position from `starts[run]` up to, but not including, `starts[run + 1]`."""
    return signed(starts[run] + randrange(rng, starts[run + 1] - starts[run]))
