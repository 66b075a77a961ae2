"""Random subsets of one size, many at a time."""

import numpy as np
from numpy import ndarray as Array

from moocmp._kernels.jit import kernel


@kernel
def select_members(draws: Array, remaining: int, wanted: Array, marks: Array) -> None:
    """Decide the next members: each is marked with probability (marks still wanted) / (members remaining).

    ``draws`` and ``marks`` have a row for each member and a column for each subset. Draws have 32 random bits.
    """
    for member in range(len(marks)):
        choices = np.uint64(np.uint32(remaining - member))
        for subset in range(len(wanted)):
            taken = np.uint32(np.uint64(draws[member, subset]) * choices >> np.uint64(32)) < wanted[subset]
            marks[member, subset] = taken
            wanted[subset] -= taken
