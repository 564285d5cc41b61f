import signal
from pathlib import Path

import pytest
from support import RECORD, column, run

import sigprof

ONE_SCOPE = """
    with sigprof.session(), sigprof.scope("fft"):
        pass
"""

POOL = """
    import multiprocessing, sys

    @sigprof.scope
    def pulse(_):
        pass

    if __name__ == "__main__":
        start_method, ending = sys.argv[1:]
        with sigprof.session(), sigprof.scope("frame"):
            pool = multiprocessing.get_context(start_method).Pool(2)
            pool.map(pulse, range(20))
            getattr(pool, ending)()
            pool.join()
"""


def test_the_variables_decide_what_becomes_of_the_profile() -> None:
    assert run(ONE_SCOPE, SIGPROF_MODE="off", SIGPROF_OUTPUT="raw.txt").stderr == ""
    assert not Path("raw.txt").exists()
    assert "fft" in run(ONE_SCOPE, SIGPROF_MODE="accum").stderr
    assert run(ONE_SCOPE, SIGPROF_OUTPUT="raw.txt").stderr == ""
    assert column(sigprof.load("raw.txt")) == {"fft": 1}


def test_a_session_can_be_looked_at_and_reset_while_it_runs() -> None:
    session = sigprof.session(output=Path("raw.txt"))
    sigprof.instant("warm up")
    assert column(session.profile) == {"warm up": 1}
    session.reset()
    sigprof.instant("work")
    assert session.finish() is session.finish() is session.profile
    assert column(sigprof.load("raw.txt")) == {"work": 1}


def test_a_session_that_cannot_start_says_why(monkeypatch: pytest.MonkeyPatch) -> None:
    with pytest.raises(OSError, match=r"cannot write the profile to .*no/raw.txt"):
        sigprof.session(output="no/raw.txt")
    with sigprof.session("accum"), pytest.raises(RuntimeError, match="already running"):
        sigprof.session("accum")
    monkeypatch.setenv("SIGPROF_MODE", "fast")
    with pytest.raises(ValueError, match='SIGPROF_MODE is "fast"'):
        sigprof.session()


@pytest.mark.parametrize("own_error", [None, KeyError()])
def test_a_failed_write_keeps_the_totals_and_hides_no_exception(
    own_error: Exception | None, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("SIGPROF_FLUSH", "1000")
    Path("gone").mkdir()
    session = sigprof.session(output="gone/raw.txt")

    def work() -> None:
        sigprof.instant("work")
        Path("gone").rename("elsewhere")
        if own_error:
            raise own_error

    with pytest.raises(KeyError if own_error else OSError), session:
        work()
    assert column(session.profile) == {"work": 1}


@pytest.mark.parametrize("start", ["with sigprof.session():", "if sigprof.session():"])
def test_ctrl_c_leaves_a_whole_profile(start: str) -> None:
    program = f"""
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        {start}
            with sigprof.scope("frame"), sigprof.scope("fft"):
                signal.raise_signal(signal.SIGINT)
    """
    assert run(program, **RECORD).returncode == -signal.SIGINT
    assert column(sigprof.load("raw.txt"), "open_calls") == {"frame": 0, "frame:fft": 0}


@pytest.mark.parametrize("ending", ["close", "terminate"])
@pytest.mark.parametrize("start_method", ["fork", "spawn", "forkserver"])
def test_workers_write_files_of_their_own(start_method: str, ending: str) -> None:
    finished = run(POOL, start_method, ending, **RECORD)
    assert (finished.returncode, finished.stderr) == (0, "")
    assert column(sigprof.load("raw.txt")) == {"frame": 1}
    assert column(sigprof.load(*Path().glob("raw.pid*.txt"))) == {"pulse": 20}


def test_a_worker_may_start_its_own_session_and_a_later_one_is_left_alone() -> None:
    program = """
        import multiprocessing

        def run(work):
            process = multiprocessing.get_context("fork").Process(target=work)
            process.start()
            process.join()

        def with_own_session():
            with sigprof.session():
                sigprof.instant("own")

        with sigprof.session():
            run(with_own_session)
        run(lambda: sigprof.instant("later"))
    """
    assert run(program, **RECORD).stderr == ""
    assert [column(sigprof.load(path)) for path in Path().glob("raw.pid*")] == [{"own": 1}]


def test_terminate_still_ends_a_worker_that_never_returns_to_the_interpreter() -> None:
    program = """
        import itertools, multiprocessing

        def spin(started):
            with sigprof.scope("spin"):
                started.send(None)
                any(itertools.repeat(False))

        with sigprof.session():
            ours, theirs = multiprocessing.Pipe()
            worker = multiprocessing.get_context("fork").Process(target=spin, args=(theirs,))
            worker.start()
            ours.recv()
            worker.terminate()
            worker.join(60)
            print(worker.exitcode)
            worker.kill()
    """
    assert int(run(program, **RECORD).stdout) == -signal.SIGTERM
    assert column(sigprof.load(*Path().glob("raw.pid*")), "open_calls") == {"spin": 1}


def test_a_forked_child_leaves_its_parents_session_alone() -> None:
    program = """
        import os

        with sigprof.session(), sigprof.scope("parent"):
            if os.fork():
                print(os.wait()[1])
            else:
                sigprof.instant("child")
    """
    assert run(program, **RECORD).stdout == "0\n"
    assert column(sigprof.load("raw.txt")) == {"parent": 1}


@pytest.mark.parametrize("ending", ["close", "terminate"])
@pytest.mark.parametrize("start_method", ["fork", "spawn", "forkserver"])
@pytest.mark.parametrize("place", ["module", "initializer"])
def test_a_session_that_a_worker_starts_ends_with_the_worker(
    place: str, start_method: str, ending: str
) -> None:
    program = f"""
        import multiprocessing

        def start():
            sigprof.session()

        @sigprof.scope
        def pulse(_):
            pass

        if "{place}" == "module" or __name__ == "__main__":
            start()
        if __name__ == "__main__":
            initializer = start if "{place}" == "initializer" else None
            pool = multiprocessing.get_context("{start_method}").Pool(2, initializer)
            pool.map(pulse, range(20))
            pool.{ending}()
            pool.join()
    """
    assert run(program, **RECORD).returncode == 0
    assert column(sigprof.load(*Path().glob("raw*.txt"))) == {"pulse": 20}


def test_a_worker_records_until_its_threads_have_ended() -> None:
    program = """
        import multiprocessing, threading

        def linger():
            threading.main_thread().join()
            sigprof.instant("late")

        with sigprof.session():
            start_thread = lambda: threading.Thread(target=linger).start()
            worker = multiprocessing.get_context("fork").Process(target=start_thread)
            worker.start()
            worker.join()
    """
    assert run(program, **RECORD).stderr == ""
    assert column(sigprof.load(*Path().glob("raw.pid*"))) == {"late": 1}


@pytest.mark.parametrize("place", ["Context.current()", "Flow('interval')"])
def test_a_daemon_thread_can_be_at_work_when_the_program_ends(place: str) -> None:
    program = f"""
        import threading, time

        def receive():
            while True:
                started.set()
                time.sleep(0.0001)

        started = threading.Event()
        with sigprof.session():
            threading.Thread(target=sigprof.{place}.run, args=(receive,), daemon=True).start()
            started.wait()
    """
    assert run(program, **RECORD).returncode == 0


def test_a_pool_that_is_run_again_adds_up_only_its_latest_run() -> None:
    for _ in range(3):
        run(POOL, "fork", "close", **RECORD)
    assert column(sigprof.load(*Path().glob("raw*.txt"))) == {"frame": 1, "pulse": 20}


@pytest.mark.parametrize("start_method", ["fork", "spawn"])
def test_a_reset_a_category_and_the_end_of_a_session_reach_its_workers(start_method: str) -> None:
    program = f"""
        import glob, multiprocessing

        def pulse(_):
            sigprof.instant("pulse")
            sigprof.instant("fir", category="signal")

        if __name__ == "__main__":
            session = sigprof.session(output="raw.txt")
            with multiprocessing.get_context("{start_method}").Pool(3) as pool:
                pool.map(pulse, range(20), 1)
                session.reset()
                session.set_category("signal", False)
                pool.map(pulse, range(10), 10)
                session.finish()
                sigprof.load(*glob.glob("raw*.txt")).save("at the end")
                pool.map(pulse, range(20), 1)
    """
    Path("temporary").mkdir()
    assert run(program, TMPDIR="temporary").stderr == ""
    assert column(sigprof.load("at the end")) == {"pulse": 10}
    assert column(sigprof.load(*Path().glob("raw*.txt"))) == {"pulse": 10}
    assert list(Path("temporary").glob("sigprof*")) == []


def test_a_worker_gets_a_signal_that_it_has_blocked_to_wait_for() -> None:
    program = """
        import multiprocessing, os, signal, time

        def work():
            sigprof.instant("work")
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
            os.kill(os.getpid(), signal.SIGTERM)
            time.sleep(0.1)
            signal.sigwait([signal.SIGTERM])

        with sigprof.session():
            worker = multiprocessing.get_context("fork").Process(target=work)
            worker.start()
            worker.join()
            print(worker.exitcode)
    """
    assert run(program, **RECORD).stdout == "0\n"
