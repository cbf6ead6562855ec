"""The scripts in examples/."""

import re
import subprocess
import sys

from conftest import REPOSITORY


def example(name, *arguments):
    return subprocess.check_output(
        [sys.executable, REPOSITORY / "examples" / name, *arguments], encoding="utf-8"
    )


def test_classifying_questions():
    assert float(re.search(r"([\d.]+)%", example("classify_questions.py"))[1]) > 60


def test_similar_functions_are_found_whatever_their_names(write):
    body = (
        "def {0}({1}):\n    for {2} in {1}:\n"
        + "        if {2} > 1 and {2} < 9: print({2} * 2, {1}[{2}])\n" * 3
    )
    unrelated = "def unrelated(a):\n" + "    with open(a) as b: a = [c.d for c in b]; del a[1:]\n" * 3
    path = write("code.py", [body.format("first", "a", "b"), unrelated, body.format("second", "c", "d")])
    assert example("similar_functions.py", path).split()[:5:2] == ["1.00", "first", "second"]
    assert len(example("similar_functions.py").splitlines()) == 5


def test_the_garden_path_is_plotted(tmp_path):
    lines = example("garden_path.py", tmp_path / "plot.png").splitlines()
    ambiguous, control = (float(line.split()[-1]) for line in lines[1:])
    assert ambiguous > control
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
