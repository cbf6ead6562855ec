"""The pages of `--report`, in a real browser.

The command is `$TREEWISE`, or else the `treewise` on PATH. Without Chromium these tests are skipped,
unless `$TREEWISE_REQUIRE_BROWSER` is set.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

SAMPLE = Path(__file__).resolve().parents[2] / "crates/treewise-core/data/sample.mrg"
MARKUP = "<script>alert(1)</script>"
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]

Report = Callable[..., tuple[Any, str]]


@pytest.fixture(scope="module")
def browser() -> Iterator[Any]:
    unavailable = pytest.fail if os.environ.get("TREEWISE_REQUIRE_BROWSER") else pytest.skip
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        unavailable("the reports were not opened: there is no chromium on PATH")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        unavailable("the reports were not opened: playwright is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def report(browser: Any, tmp_path: Path) -> Iterator[Report]:
    """Gives a command's page and its output. The page may not fail, open a dialog or ask for anything."""
    page, path, incidents = browser.new_page(offline=True), tmp_path / "report.html", []
    page.on("request", lambda request: request.url == path.as_uri() or incidents.append(request.url))
    page.on("pageerror", lambda error: incidents.append(str(error)))
    page.on("console", lambda message: incidents.append(message.text))
    page.on("dialog", lambda dialog: (incidents.append(dialog.message), dialog.dismiss()))

    def open_report(*arguments: object, input: str = "") -> tuple[Any, str]:
        installed = shutil.which("treewise")
        command = os.environ.get("TREEWISE") or installed or Path(sys.executable).with_name("treewise")
        line = [str(part) for part in (command, *arguments, "--report", path)]
        result = subprocess.run(line, input=input, capture_output=True, encoding="utf-8", check=False)
        assert result.returncode == 0, result.stderr
        page.goto(path.as_uri())
        return page, result.stdout

    yield open_report
    page.close()
    assert incidents == []


@pytest.fixture
def treebank(tmp_path: Path) -> Path:
    """The sample, with markup for its articles and for a label."""
    text = SAMPLE.read_text(encoding="utf-8").replace("(PP ", "(<b>%& ")
    text = text.replace(" the)", " <script>)").replace(" a)", " %)")
    (tmp_path / "trees.mrg").write_text(text, encoding="utf-8")
    return tmp_path / "trees.mrg"


def leaves(figure: Any) -> list[str]:
    return figure.locator("text[font-style]").all_text_contents()


def test_the_control_steps_through_the_partial_trees(report: Report) -> None:
    words = ["The", "horse", "raced", "past", "the", "barn", "fell"]
    page, table = report("surprisal", input=" ".join(words) + "\nDogs bark\n")
    rows = list(csv.DictReader(table.splitlines(), delimiter="\t"))
    first, second = page.locator(".reading").all()

    def assert_at(count: int) -> None:
        step = first.locator(".step:visible")
        assert step.count() == 1
        trees = [leaves(figure) for figure in step.locator("figure").all()]
        assert trees == [words[:count]] * len(trees)
        assert len(trees) > 1 or count == 1
        word, bits = step.locator("dd").all_text_contents()[:2]
        assert word == first.locator("[aria-pressed=true]").text_content() == words[count - 1]
        assert float(bits.split()[0]) == pytest.approx(float(rows[count - 1]["surprisal"]), abs=0.006)
        assert first.get_by_role("slider").input_value() == str(count)

    assert_at(1)
    page.keyboard.press("ArrowLeft")
    assert_at(1)
    first.get_by_role("button", name="Next").click()
    assert_at(2)
    page.keyboard.press("ArrowRight")
    assert_at(3)
    first.get_by_role("button", name="fell").click()
    page.keyboard.press("ArrowRight")
    assert_at(7)
    first.get_by_role("button", name="Previous").click()
    assert_at(6)
    first.get_by_role("slider").fill("4")
    assert_at(4)
    first.get_by_role("slider").press("ArrowRight")
    assert_at(5)
    assert leaves(second.locator(".step:visible figure").first) == ["Dogs"]


def test_markup_in_a_sentence_stays_text(report: Report) -> None:
    words = [MARKUP, "%", '"onclick="alert(2)', "&amp;", "<!--", "#000000"]
    page, _ = report("surprisal", "--tokenized", input=" ".join(words))
    assert page.locator(".words button").all_text_contents() == words
    for button in page.locator(".words button").all():
        button.click()
    assert leaves(page.locator(".step:visible figure").first) == words
    assert page.locator("script").count() == 1


@pytest.mark.parametrize(
    ("command", "options", "figure"),
    [
        ("attach", ["--models", "frequency,perceptron", "--sizes", "50,all"], "accuracy"),
        ("kde", ["--models", "scfg,anchored"], "f1"),
    ],
)
def test_a_comparison_shows_curves_figures_and_mistakes_side_by_side(
    report: Report, treebank: Path, command: str, options: list[str], figure: str
) -> None:
    page, output = report(command, "compare", "--train", treebank, *options, "--json")
    cells = page.locator("table").first.locator("td").all_text_contents()
    assert {f"{run[figure]:.1f}" for run in json.loads(output)["runs"]} <= set(cells)
    assert page.locator(".plot svg:visible").count() == 2

    pairs = [trees.locator("figure").all() for trees in page.locator(".trees:visible").all()]
    assert all(
        gold.locator("svg").inner_html() != chosen.locator("svg").inner_html() for gold, chosen in pairs
    )
    assert any(gold.bounding_box()["y"] == chosen.bounding_box()["y"] for gold, chosen in pairs)

    drawn = set(page.locator(".trees text").all_text_contents())
    assert {"<script>", "<b>%&"} <= drawn
    assert page.locator("script, .trees b").count() == 0
