"""The word-by-word parser beside Roark's, trained on the same trees and parsing from words alone.

Each parses on one thread at its default beam, as a whole process that also loads its model. They take
turns, and the median time counts. F1 is on all sentences, with the gold tags deciding what is punctuation,
and then on those that EVALB can score for both.
"""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from harness import Treewise, binary_parser, measure, print_table, ratios, write_lines


@dataclass(frozen=True)
class Peer:
    folder: Path
    model: Path

    def train(self, trees: Path) -> float:
        """As its README says."""
        features = self.folder / "data" / "tree.functs.sfile"
        flags = ["-t0.05", "-p", "-s(SINV(S", "-F", self.model, "-m", features]
        return measure(self.folder / "bin" / "tdptrain", *flags, trees).seconds

    def crashes(self, lines: list[str], scratch: Path) -> set[int]:
        """The sentences that kill it. Unbuffered, its output shows how far it came."""
        found: list[int] = []
        while True:
            first = found[-1] + 1 if found else 0
            command = [self.folder / "bin" / "tdparse", self.model, write_lines(scratch, lines[first:])]
            ended = subprocess.run(["stdbuf", "-oL", *command], capture_output=True, check=False)
            if ended.returncode >= 0:
                return set(found)
            found.append(first + ended.stdout.count(b"(TOP"))

    def parse(self, sentences: Path) -> tuple[list[str], float]:
        start = perf_counter()
        command = [self.folder / "bin" / "tdparse", self.model, sentences]
        output = subprocess.run(command, capture_output=True, check=True).stdout.decode()
        return re.findall(r"\(TOP.*", output), perf_counter() - start


def plain_trees(treewise: Treewise, paths: list[Path]) -> list[str]:
    """Cleaned trees in the form that the peer needs: under TOP, with no bracket or space in a token."""
    trees = (tree for path in paths for tree in treewise.trees(path, "--clean", "--skip-bad"))
    spelt = (tree.replace("\\(", "-LRB-").replace("\\)", "-RRB-") for tree in trees)
    return ["(TOP " + re.sub(r"[^\S ]|\\u\{\w+\}", "_", tree) + ")" for tree in spelt]


def scorable(treewise: Treewise, gold: Path, parsed: Path) -> set[int]:
    report = treewise.text("evalb", "-p", "collins", "-e", 10**6, gold, parsed)
    return {int(number) - 1 for number in re.findall(r"^ *(\d+) +\d+ +0 +\d+\.\d\d ", report, re.MULTILINE)}


def compare_scores(
    treewise: Treewise, folder: Path, gold: list[str], parses: list[list[str]]
) -> list[tuple[float, float]]:
    def f1(gold: Path, parsed: Path, *flags: str) -> float:
        run = treewise.measure("evalb", "-p", "collins", "-e", 10**6, *flags, gold, parsed)
        return run.figures["f1_with_failures"]

    def files(kept: list[int]) -> list[Path]:
        return [
            write_lines(folder / f"{number}.mrg", (trees[index] for index in kept))
            for number, trees in enumerate([gold, *parses])
        ]

    whole, *parsed = files(list(range(len(gold))))
    on_all = [f1(whole, output, "--gold-punctuation") for output in parsed]
    valid = [scorable(treewise, whole, output) for output in parsed]
    common = sorted(set.intersection(*valid))
    print(f"EVALB scores {len(common)} of {len(gold)} sentences; alone, each has {[*map(len, valid)]}.\n")
    whole, *parsed = files(common)
    return list(zip(on_all, (f1(whole, output) for output in parsed), strict=True))


def compare_training(treewise: Treewise, peer: Peer, trees: Path, model: Path, rounds: int) -> None:
    def ours(threads: int) -> float:
        return treewise.measure(
            "parser", "train", "--train", trees, "-o", model, "--threads", threads
        ).seconds

    theirs, one, two = zip(*((peer.train(trees), ours(1), ours(2)) for _ in range(rounds)), strict=True)
    print_table(
        ["Roark's training (s)", "treewise's (s)", "Times as long", "Gain from two threads"],
        [[median(theirs), median(one), ratios(one, theirs), ratios(one, two, 2)]],
    )


def main() -> None:
    parser = binary_parser(__doc__)
    parser.add_argument("--train", type=Path, nargs="+", required=True)
    parser.add_argument("--test", type=Path, nargs="+", required=True)
    parser.add_argument("--roark", type=Path, required=True, help="the peer's folder, with bin/ and data/")
    parser.add_argument("--training-rounds", type=int, default=3)
    parser.add_argument("--beams", type=int, nargs="*", default=[], help="more rows, beside the default")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    treewise = options.treewise
    with TemporaryDirectory() as name:
        folder = Path(name)
        train = write_lines(folder / "train.mrg", plain_trees(treewise, options.train))
        gold = plain_trees(treewise, options.test)
        lines = treewise.trees(write_lines(folder / "gold.mrg", gold), "--to", "words")

        peer, model = Peer(options.roark, folder / "roark.model"), folder / "parser.model"
        compare_training(treewise, peer, train, model, options.training_rounds)
        crashes = peer.crashes(lines, folder / "words")
        print(f"It crashes on {len(crashes)} of {len(lines)} sentences, which are left out for both.")
        gold, lines = (
            [item for at, item in enumerate(whole) if at not in crashes] for whole in (gold, lines)
        )
        sentences, words = write_lines(folder / "words", lines), sum(len(line.split()) for line in lines)
        command = [treewise.binary, "parse", sentences, "--tokenized", "--model", model]
        ours = {"treewise": ["--threads", 1], "On two threads": ["--threads", 2]}
        ours |= {f"`--beam {beam}`": ["--threads", 1, "--beam", beam] for beam in options.beams}

        def parse(flags: list[object]) -> tuple[list[str], float]:
            run = measure(*command, *flags)
            return run.output.decode().split("\n")[:-1], run.seconds

        rounds = [[peer.parse(sentences), *map(parse, ours.values())] for _ in range(options.rounds)]
        scores = compare_scores(treewise, folder, gold, [trees for trees, _ in rounds[0]])

    def row(place: int, name: str) -> list[object]:
        theirs, own = ([runs[side][1] for runs in rounds] for side in (0, place))
        f1 = (f"{score:.2f}" for score in scores[place])
        return [name, *f1, round(words / median(own)), ratios(theirs, own)]

    names = ["Roark's", *ours]
    headings = ["Parser", "F1, all sentences", "F1, EVALB's sentences", "Words a second", "Times as fast"]
    print_table(headings, map(row, range(len(names)), names))


if __name__ == "__main__":
    main()
