import os
import shutil

import pytest

import moocmp
from tests.comparison.studies import HOSTILE, ladder


@pytest.fixture(scope="session")
def hostile_report(tmp_path_factory):
    """A report in which every name would do harm if it were taken for anything but text."""
    runs = {
        name: moocmp.Runs([*fronts[:-1], None], objectives=HOSTILE[:2])
        for name, fronts in ladder(names=HOSTILE, n_runs=9).items()
    }
    comparison = moocmp.compare({"../up": runs, "<i>P</i>": dict(list(runs.items())[:2])})
    return moocmp.write_report(comparison, tmp_path_factory.mktemp("hostile") / "report", n_jobs=1).parent


@pytest.fixture
def program():
    def find(*names):
        found = next(filter(None, map(shutil.which, names)), None)
        if found is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {names[0]}")
        return found

    return find
