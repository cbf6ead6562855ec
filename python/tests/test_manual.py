"""The README, the pages of docs/ and the examples in the help, used as a reader would use them.

Every `sh` and `python` block runs, in a folder with the files of manual_files.py. A `text` block straight
after one is what it prints. The command is the `treewise` on the PATH.
"""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

from conftest import CHECKPOINTS, REPOSITORY
from manual_files import TRAIN, write_files

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

# The only commands that are not run: they install, build, test or time the project.
OF_THE_PROJECT = (
    r"(?:pip install|cargo (?:install|build|bench|doc|test)|\.ci/(?:test|run)|fuzz/run"
    r"|(?:python )?benches/\w+\.py)"
)
FENCE = re.compile(r"^```(\w*)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.DOTALL | re.MULTILINE)
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z0-9-]*")
DECIMAL = re.compile(r"(-?\d+\.\d+)")
DOWNLOADS = "TREEWISE_DOWNLOADS" in os.environ
END_OF_BLOCK = "\0"


@dataclass
class Block:
    language: str
    code: str
    shown: str


def blocks_of(page):
    return [Block(*match) for match in FENCE.findall(page.read_text(encoding="utf-8"))]


def prose_of(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def within_reach(code):
    """Drops training sizes that the small treebank lacks and what needs a download, and narrows networks."""

    def reachable(sizes):
        return re.sub(r", ?(\d+)", lambda size: size[0] if int(size[1]) < len(TRAIN) else "", sizes[0])

    code = re.sub(r"--sizes \S+|sizes=\[.*?\]", reachable, code)
    of_a_parser = r"^(?!.*--encoder-hidden)(.*\b(?:kde|parser|attach) train .*--encoder \S+)"
    code = re.sub(of_a_parser, r"\1 --encoder-hidden 64", code, flags=re.M)
    code = re.sub(r" --layers [\d,]+", "", code)
    return code if DOWNLOADS else re.sub(r" --accurate\b|accurate=True", "", code)


def commands_of(code):
    code = code.replace("\\\n", "").replace("cargo run --release --", "treewise")
    return re.sub(rf"^{OF_THE_PROJECT}(?: .*)?\n", "", within_reach(code), flags=re.MULTILINE)


def run(line, folder):
    # With its own home, a command that sets up the reader's shell leaves that of the tester alone.
    environment = os.environ | {"HOME": str(folder), "PYTHONUTF8": "1"}
    environment.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
    result = subprocess.run(
        line,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=900,
        check=False,
    )
    assert result.returncode == 0, f"{line[-1]}\n{result.stderr}"
    return result.stdout


def shell(code, folder):
    return run(["bash", "-euxo", "pipefail", "-c", commands_of(code)], folder)


def script(blocks, folder):
    """What each block prints, when they run one after another."""
    code = f"print(end={END_OF_BLOCK!r})\n".join(within_reach(block.code) for block in blocks)
    (folder / "script.py").write_text(code, encoding="utf-8")
    return run([sys.executable, "script.py"], folder).split(END_OF_BLOCK)


def assert_shown(block, printed):
    """A page may line columns up and round numbers; the last digit may also differ between processors."""
    if not block.shown:
        return
    shown, printed = (
        DECIMAL.split("\n".join(" ".join(line.split()) for line in text.strip().splitlines()))
        for text in (block.shown, printed)
    )
    for at in range(1, min(len(shown), len(printed)), 2):
        last_digit = 10.0 ** -len(shown[at].partition(".")[2])
        if abs(float(shown[at]) - float(printed[at])) <= last_digit:
            printed[at] = shown[at]
    assert "".join(printed) == "".join(shown), block.code


@cache
def helps(*command):
    """The help of each command under this one, and last its own."""
    unwrapped = os.environ | {"COLUMNS": "500"}
    text = subprocess.check_output(["treewise", *command, "--help"], env=unwrapped, encoding="utf-8")
    listing = text.partition("\nCommands:\n")[2].partition("\n\n")[0]
    found = {}
    for name in re.findall(r"^  (?!help\b)(\S+)", listing, re.MULTILINE):
        found |= helps(*command, name)
    return found | {command: text}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    write_files(folder)
    # A folder goes before a name on Hugging Face.
    for name, architecture in [("FacebookAI/roberta-base", "roberta"), ("openai-community/gpt2", "gpt2")]:
        shutil.copytree(CHECKPOINTS / architecture, folder / name)
    return folder


@pytest.fixture
def folder(files, tmp_path):
    return shutil.copytree(files, tmp_path / "reader")


@each_page
def test_the_code_runs_and_prints_what_is_shown(page, folder):
    blocks = blocks_of(page)
    # A block under another name, such as `bash` or `console`, would escape this test.
    assert {block.language for block in blocks} <= {"sh", "python", "r", "json", ""}
    for block in blocks:
        if block.language == "sh":
            assert_shown(block, shell(block.code, folder))

    # A block with a main guard starts processes, each of which would run the blocks before it again.
    python = [block for block in blocks if block.language == "python"]
    programs = [[block] for block in python if "__main__" in block.code]
    session = [block for block in python if "__main__" not in block.code]
    for group in filter(None, [session, *programs]):
        for block, printed in zip(group, script(group, folder), strict=True):
            assert_shown(block, printed)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with lme4")
def test_the_study_in_r_finds_the_effect_that_it_simulates(folder):
    blocks = blocks_of(REPOSITORY / "docs/reading-times.md")
    code = "".join(block.code for block in blocks if block.language == "r")
    check = "stopifnot(abs(fixef(full)[['surprisal']] - 0.01) < 0.003)"
    (folder / "study.R").write_text(code + check, encoding="utf-8")
    assert "Pr(>Chisq)" in run(["Rscript", "study.R"], folder)


def test_each_help_ends_with_an_example_that_runs(folder):
    """In the order of the help, in which a model is trained before it is used."""
    # This one takes longer than all the others together, and its page has run it.
    done = {"treewise kde compare"}
    assert any(done <= set(block.code.splitlines()) for block in blocks_of(REPOSITORY / "docs/kde.md"))
    for command, text in helps().items():
        examples = re.search(r"\nExamples?:\n((?:  .*\n)+)\Z", text)
        assert examples, f"the help of {command} does not end with an example"
        for example in map(str.strip, commands_of(examples[1]).splitlines()):
            if example not in done:
                shell(example, folder)
                done.add(example)
    assert ("attach", "compare") in helps()


@each_page
def test_each_flag_is_in_some_help(page):
    known = set(FLAG.findall("\n".join(helps().values())))
    prose = re.sub(rf"`{OF_THE_PROJECT}[^`]*`", "", prose_of(page))
    if page.name == "benchmarks.md":
        scripts = (path.read_text(encoding="utf-8") for path in (REPOSITORY / "benches").glob("*.py"))
        known |= set(FLAG.findall("\n".join(scripts)))
    assert set(FLAG.findall(prose)) - known == set()


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    names = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    return {f"{name}-{names[:at].count(name)}".removesuffix("-0") for at, name in enumerate(names)}


def links_of(page):
    """The file and the anchor of each relative link."""
    prose = re.sub(r"(`+).+?\1", "", prose_of(page))
    links = (link.partition("#") for link in re.findall(r"\]\((?!https?:)([^)]*)\)", prose))
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in links]


@each_page
def test_each_link_resolves(page):
    broken = [
        (target.name, anchor)
        for target, anchor in links_of(page)
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert broken == []


def test_the_readme_leads_to_each_page():
    assert set(PAGES[1:]) <= {target for target, _ in links_of(PAGES[0])}
