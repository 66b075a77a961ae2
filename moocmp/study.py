"""A study: the runs of several algorithms on several problems."""

from collections.abc import Iterator, Mapping, Sequence

from numpy.typing import ArrayLike

from moocmp._text import counted, listed
from moocmp._validation import Floats, as_front
from moocmp.runs import Runs, RunsLike, as_groups

UNNAMED_PROBLEM = "problem"


class Study(Mapping[str, Mapping[str, Runs]]):
    """``study[problem][algorithm]`` is a :class:`Runs`. An algorithm may be missing on a problem.

    All the runs of a problem have the same objectives and directions.

    Attributes:
        ref_sets: the reference sets that came with the runs, by problem, in the user's units.
        skipped: each file that was passed over, with the reason.
        notes: what else the user should know about the reading, in sentences.
    """

    def __init__(
        self,
        runs: Mapping[str, Mapping[str, RunsLike]],
        *,
        ref_sets: Mapping[str, ArrayLike] | None = None,
        skipped: Sequence[tuple[str, str]] = (),
        notes: Sequence[str] = (),
    ) -> None:
        self._runs: dict[str, dict[str, Runs]] = {}
        for problem, groups in runs.items():
            where = "" if problem == UNNAMED_PROBLEM else f"{problem}: "
            checked = as_groups({f"{where}{algorithm}": group for algorithm, group in groups.items()})
            self._runs[problem] = dict(zip(groups, checked, strict=True))
        self.ref_sets: dict[str, Floats] = {
            problem: as_front(points, f"the reference set of {problem}") for problem, points in (ref_sets or {}).items()
        }
        self.skipped = tuple(skipped)
        self.notes = tuple(notes)

    @property
    def problems(self) -> list[str]:
        return list(self._runs)

    @property
    def algorithms(self) -> list[str]:
        return list(dict.fromkeys(algorithm for groups in self._runs.values() for algorithm in groups))

    def __getitem__(self, problem: str) -> Mapping[str, Runs]:
        return self._runs[problem]

    def __iter__(self) -> Iterator[str]:
        return iter(self._runs)

    def __len__(self) -> int:
        return len(self._runs)

    def __repr__(self) -> str:
        return f"<Study: {counted(len(self.algorithms), 'algorithm')}, {counted(len(self), 'problem')}>"

    def summary(self) -> list[str]:
        """What was read, in a few sentences."""
        total = sum(len(runs) for groups in self.values() for runs in groups.values())
        algorithms = f"{counted(len(self.algorithms), 'algorithm')} ({listed(self.algorithms, 15)})"
        return [f"Read {counted(total, 'run')} of {algorithms} on {counted(len(self), 'problem')}.", *self.notes]
