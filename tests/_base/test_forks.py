"""Each test runs in a new interpreter, since the test runner may have threads, which rule forks out."""

import os
import signal
import subprocess
import sys
import textwrap

import pytest

from tests.conftest import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="moocmp forks only on Linux")

IMPORTS = "import os, time\nfrom moocmp._base import can_fork, fork_map\n"
COUNT_FORKS = "forks = []\nos.register_at_fork(before=lambda: forks.append(1))\n"


def start(code, **environment):
    command = [sys.executable, "-c", IMPORTS + COUNT_FORKS + textwrap.dedent(code)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=ROOT, env=os.environ | environment, text=True, start_new_session=True, **pipes)


def printed(code, **environment):
    process = start(code, **environment)
    output, errors = process.communicate(timeout=300)
    assert process.returncode == 0, errors
    return output.strip()


def test_each_item_is_done_once_and_every_worker_helps():
    code = """
        import multiprocessing
        barrier = multiprocessing.Barrier(3)
        def work(item):
            if item < 3:
                barrier.wait(60)
            return item, os.getpid()
        with fork_map(work, range(50), 3) as results:
            items, workers = zip(*results)
        print(sorted(items) == list(range(50)), len(set(workers)), multiprocessing.active_children(), can_fork())
    """
    assert printed(code) == "True 3 [] True"


@pytest.mark.parametrize(("failure", "error"), [("1 / 0", "ZeroDivisionError"), ("os._exit(1)", "BrokenProcessPool")])
def test_a_failure_in_a_fork_is_raised(failure, error):
    code = f"""
        parent = os.getpid()
        try:
            with fork_map(lambda _: time.sleep(0.01) if os.getpid() == parent else {failure}, range(500), 2) as results:
                list(results)
        except Exception as error:
            print(type(error).__name__)
    """
    assert printed(code) == error


@pytest.mark.parametrize(("kill", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGKILL)])
def test_no_fork_outlives_a_stopped_job(kill, number):
    process = start("""
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts without it.
        with fork_map(lambda _: (os.write(1, b"started\\n"), time.sleep(600)), range(9), 3) as results:
            list(results)
    """)
    assert [process.stdout.readline() for _ in range(3)] == ["started\n"] * 3
    kill(process.pid, number)
    assert process.communicate(timeout=60)[0] == ""  # This waits for all that hold the pipe.


def test_other_threads_and_a_chosen_backend_rule_forks_out():
    code = """
        import joblib, threading
        for backend in "threading", "loky":
            with joblib.parallel_config(backend=backend):
                print(can_fork())
        threading.Thread(target=time.sleep, args=[60], daemon=True).start()
        print(can_fork())
    """
    assert printed(code).split() == ["False"] * 3


def test_forks_give_the_same_report_and_leave_no_files(tmp_path):
    (tmp_path / "temporary").mkdir()
    code = f"""
        import moocmp.comparison.protocol
        from tests.comparison.studies import ladder
        study = {{"P": ladder(), "Q": ladder(1)}}
        moocmp.comparison.protocol._PAIRS_WORTH_FORKS = 2
        for n_jobs in 2, 1:
            comparison = moocmp.compare(study, n_jobs=n_jobs)
            moocmp.write_report(comparison, f"{tmp_path}/{{n_jobs}}", n_jobs=n_jobs)
        moocmp.compare(study, indicators=["hypervolume", moocmp.Indicator("size", len, maximize=True)], n_jobs=2)
        print(len(forks))
    """
    assert printed(code, TMPDIR=str(tmp_path / "temporary")) == "2"
    one, two = ({file.name: file.read_bytes() for file in (tmp_path / name).rglob("*.*")} for name in "12")
    assert one == two
    assert len(one) > 10
    assert not list((tmp_path / "temporary").iterdir())
