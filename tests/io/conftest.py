import pytest
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.optimize import minimize
from pymoo.problems import get_problem


@pytest.fixture
def put(tmp_path):
    """Write text or bytes under a scratch folder, and return the path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(scope="session")
def results():
    """Runs on a constrained problem, so short that some end without a feasible point."""
    options = {"save_history": True, "return_least_infeasible": True}
    return [minimize(get_problem("tnk"), NSGA2(6), ("n_gen", 3), seed=seed, **options) for seed in range(6)]
