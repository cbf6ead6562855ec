"""Long calls among threads, signals and forks; and the command."""

import doctest
import importlib
import os
import pkgutil
import signal
import subprocess
import sys
import sysconfig
import threading
import time
from pathlib import Path

import pytest

import treewise
from conftest import python, run
from treewise import RecursiveClassifier

# Each would take far longer than the test.
ENDLESS = {
    "network": "treewise.RecursiveClassifier(max_epochs=10**6, progress=tick).fit(trees[:90], [0, 1] * 45)",
    "perceptron": "treewise.VotedPerceptron(epochs=10**6, progress=tick).fit(trees[:300] * 2, [0, 1] * 300)",
    "gram": "treewise.gram(long, kernel='pt', progress=tick)",
    "attach": "treewise.attach.compare(trees, models=['perceptron'], epochs=10**6, progress=tick)",
    "grammar": "treewise.Grammar.induce(trees).parse_many(['the dog and ' * 50] * 10**5, progress=tick)",
}


@pytest.mark.skipif(os.name != "posix", reason="it sends a signal")
@pytest.mark.parametrize("call", ENDLESS)
def test_ctrl_c_stops_the_work(call):
    output = python(f"""
import os, random, signal, threading, time, warnings, treewise
warnings.simplefilter("ignore")
signal.signal(signal.SIGINT, signal.default_int_handler)
trees, started, sent = treewise.sample_trees(), threading.Event(), []
long = [treewise.Tree('S', random.sample(trees, 8)) for _ in range(8000)]
tick = lambda *_: started.set()
def interrupt():
    started.wait()
    sent.append(time.monotonic())
    os.kill(os.getpid(), signal.SIGINT)
threading.Thread(target=interrupt).start()
try:
    {ENDLESS[call]}
except KeyboardInterrupt:
    # A fork waits for running work, so this returns only once the work has really ended.
    os.fork() or os._exit(0)
    print(time.monotonic() - sent[0], treewise.gram(trees[:2]).shape[0])
""")
    delay, rows = output.split()
    assert float(delay) < 30
    assert rows == "2"


class Enough(Exception):
    pass


def train_until(trees, watch, **settings):
    with pytest.raises(Enough):
        RecursiveClassifier(max_epochs=10**6, progress=watch, **settings).fit(trees[:90], [0, 1] * 45)


def test_other_threads_run_meanwhile(trees):
    started, reports, ticks = threading.Event(), [], []

    def tick():
        started.wait()
        while len(reports) < 6:
            ticks.append(len(reports))
            time.sleep(0.001)

    def watch(stage, done, total):
        started.set()
        reports.append((stage, done, total))
        if len(reports) == 6:
            raise Enough

    thread = threading.Thread(target=tick)
    thread.start()
    train_until(trees, watch)
    thread.join()
    # Were the GIL free only around the reports, there would be one tick for each.
    assert len(ticks) > 20
    assert reports[0][0] == "training"
    assert reports[0][1] < reports[-1][1] < reports[-1][2]


@pytest.mark.skipif(sys.platform != "linux", reason="it counts threads in /proc")
def test_n_jobs_is_the_number_of_threads_and_none_stays():
    output = python("""
import os, treewise
# NumPy's own threads would end at the fork.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
trees = treewise.sample_trees()
treewise.gram(trees)
count = lambda: len(os.listdir("/proc/self/task"))
idle = count()
for n_jobs in (1, 5):
    seen = []
    def watch(*_):
        seen.append(count() - idle)
        raise KeyError
    try:
        treewise.attach.Model.train(trees, epochs=10**6, n_jobs=n_jobs, progress=watch)
    except KeyError:
        os.fork() or os._exit(0)
        print(seen[0])
treewise.gram(trees)
print(count() - idle)
""")
    # One more starts them and waits.
    assert output.split() == ["2", "6", "0"]


def test_progress_on_standard_error(trees, capsys):
    treewise.gram(trees)
    assert capsys.readouterr().err == ""
    treewise.gram(trees, progress=True)
    assert capsys.readouterr().err.split("\r")[-1].split() == ["computing:", "100%"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_a_child_works_although_another_thread_was_busy_at_the_fork():
    output = python("""
import itertools, multiprocessing, threading, treewise
def fresh(mark):
    return [f"(S (A {mark}-{at}) (B b))" for at in range(3000)]
def total(mark):
    return treewise.gram(fresh(mark), ["(B b)"], n_jobs=2).sum()
expected, done = total("first"), threading.Event()
def keep_busy():
    for turn in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
        total(turn)
threading.Thread(target=keep_busy).start()
with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
    totals = pool.map(total, [f"child{at}" for at in range(20)], chunksize=1)
done.set()
print(totals == [expected] * 20)
""")
    assert output.strip() == "True"


# Another thread works until `done` is set.
BUSY = """
import os, signal, threading, time, treewise
signal.signal(signal.SIGINT, signal.default_int_handler)
trees, started, done = treewise.sample_trees(), threading.Event(), threading.Event()
def watch(*_):
    started.set()
    if done.is_set():
        raise SystemExit
train = lambda: treewise.attach.Model.train(trees, epochs=10**6, n_jobs=1, progress=watch)
threading.Thread(target=train).start()
started.wait()
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_ctrl_c_ends_the_wait_of_a_fork_and_later_calls_work():
    output = python(f"""{BUSY}
threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    os.fork() or os._exit(0)
    time.sleep(200)
except KeyboardInterrupt:
    print(os.waitstatus_to_exitcode(os.wait()[1]), treewise.gram(trees[:2]).shape[0])
done.set()
""")
    assert output.split() == ["130", "2"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_ctrl_c_ends_a_call_that_waits_for_a_fork():
    output = python(f"""{BUSY}
threading.Thread(target=lambda: os.fork() or os._exit(0)).start()
threading.Timer(2, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    while True:
        treewise.Grammar("S -> 'a' [1]")
except KeyboardInterrupt:
    done.set()
    print(treewise.gram(trees[:2]).shape[0])
""")
    assert output.split() == ["2"]


def test_pip_installs_the_command(tmp_path):
    program = Path(sysconfig.get_path("scripts"), "treewise")
    assert subprocess.check_output([program, "--version"], text=True).split() == [
        "treewise",
        treewise.__version__,
    ]
    (tmp_path / "evalb").symlink_to(program)
    assert "EVALB" in subprocess.check_output([tmp_path / "evalb", "--help"], text=True).splitlines()[0]


def test_the_command_has_its_exit_statuses():
    assert run("trees", "stats", "-", input="(S a)").returncode == 0
    assert run("trees", "stats", "-", input="(S a").returncode == 1
    assert run("trees", "--none").returncode == 2


@pytest.mark.skipif(os.name != "posix", reason="it sends a signal")
def test_ctrl_c_ends_the_command():
    line = [
        sys.executable,
        "-m",
        "treewise",
        "attach",
        "compare",
        "--models",
        "perceptron",
        "--epochs",
        "1000000",
    ]
    # A shell that runs the tests in the background leaves the signal ignored.
    heed = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(line, stderr=subprocess.PIPE, preexec_fn=heed) as process:
        try:
            assert b"built-in sample" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == -signal.SIGINT
        finally:
            process.kill()


def test_importing_loads_no_heavy_package():
    assert python("import sys, treewise; print({'numpy', 'sklearn', 'dask'} & set(sys.modules))") == "set()\n"


def test_the_examples_in_docstrings():
    modules = ["treewise", *(module.name for module in pkgutil.walk_packages(treewise.__path__, "treewise."))]
    results = [doctest.testmod(importlib.import_module(name)) for name in modules]
    assert sum(result.attempted for result in results) > 0
    assert not any(result.failed for result in results)
    assert all(hasattr(treewise, name) for name in treewise.__all__)
