"""Three definite clause grammars beside ProbLog: how far the numbers differ, and the time to parse.

In ProbLog, step T of a leftmost derivation chooses its clause by an annotated disjunction, so that any two
derivations exclude each other. Its time leaves out starting Python; ours is a whole process on one thread.
"""

import math
import re
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from problog import get_evaluatable
from problog.program import PrologString

from harness import Treewise, binary_parser, print_table, spread, write_lines

Rule = tuple[float, str, list[str]]
"""Its number, its head and its body. A goal without arguments is a word."""

PROGRAMS: dict[str, list[Rule]] = {
    "Three equal counts": [
        (1.0, "s(N)", ["as(N)", "bs(N)", "cs(N)"]),
        *((0.9, f"{word}s(s(N))", [word, f"{word}s(N)"]) for word in "abc"),
        *((0.1, f"{word}s(z)", []) for word in "abc"),
    ],
    "Agreement and attachment": [
        (1.0, "s(N)", ["np(N)", "v(N)", "np(_)", "pps(verb)"]),
        (1.0, "np(N)", ["n(N)", "pps(noun)"]),
        (0.4, "pps(K)", ["with", "np(_)", "pps(K)"]),
        (0.6, "pps(_)", []),
        (0.7, "n(one)", ["dog"]),
        (0.3, "n(many)", ["dogs"]),
        (0.6, "v(one)", ["sees"]),
        (0.4, "v(many)", ["see"]),
    ],
    "A copy among noise": [
        (1.0, "s(W)", ["w(W)", "and", "w(W)"]),
        (0.3, "w([a|W])", ["a", "w(W)"]),
        (0.3, "w([b|W])", ["b", "w(W)"]),
        (0.15, "w(W)", ["a", "w(W)"]),
        (0.25, "w([])", []),
    ],
}
# ProbLog's time grows exponentially with an ambiguous sentence.
MAX_WORDS = {"Three equal counts": 90, "Agreement and attachment": 11, "A copy among noise": 11}
SENTENCES, ROUNDS = 100, 3


def for_treewise(rules: list[Rule]) -> list[str]:
    def body(goals: list[str]) -> str:
        return ", ".join(goal if "(" in goal else f"[{goal}]" for goal in goals) or "[]"

    return [f"{number} :: {head} --> {body(goals)}." for number, head, goals in rules]


def name_of(goal: str) -> str:
    return goal.partition("(")[0]


def for_problog(rules: list[Rule], with_proofs: bool) -> str:
    """Each goal gets the words and the step, before and after it; `with_proofs`, the clauses used as well."""

    def threaded(goal: str, before: str, after: object) -> str:
        return f"{goal[:-1]}, {before}, S{after}, T{after}" + (f", P{after})" if with_proofs else ")")

    lines = []
    for name in dict.fromkeys(name_of(head) for _, head, _ in rules):
        choices = (f"{rule[0]}::use(T, {at})" for at, rule in enumerate(rules) if name_of(rule[1]) == name)
        lines.append("; ".join(choices) + ".")
    for at, (_, head, goals) in enumerate(rules):
        parts, calls, words = [f"use(T, {at})", "T0 is T + 1", "S0 = S"], 0, "S0"
        parts += [f"P0 = [{at}|P]"] * with_proofs
        for position, goal in enumerate(goals):
            if "(" in goal:
                parts.append(threaded(goal, f"{words}, T{calls}" + f", P{calls}" * with_proofs, calls + 1))
                calls, words = calls + 1, f"S{calls + 1}"
            else:
                # A word is matched before the choice is made, which spares ProbLog most of the clauses.
                parts.insert(
                    0 if position == 0 else len(parts),
                    f"{'S' if position == 0 else words} = [{goal}|R{position}]",
                )
                words = f"R{position}"
        end = f"{words}, T{calls}" + f", P{calls}" * with_proofs
        lines.append(f"{head[:-1]}, S, T{', P' * with_proofs}, {end}) :- {', '.join(parts)}.")
    return "\n".join(lines)


def ask(program: str, sentence: str, with_proofs: bool) -> dict[Any, float]:
    words = ", ".join(sentence.split())
    query = (
        f"q(P) :- s(_, [{words}], 0, [], [], _, P). query(q(_))."
        if with_proofs
        else f"q :- s(_, [{words}], 0, [], _). query(q)."
    )
    return get_evaluatable("sdd").create_from(PrologString(f"{program}\n{query}")).evaluate()


def largest_difference(
    treewise: Treewise, rules: list[Rule], grammar: Path, text: Path, totals: list[float]
) -> float:
    """In the logs of the probabilities and of the best proofs' weights, and in the expected counts."""
    program, counts, best = for_problog(rules, True), [0.0] * len(rules), []
    for sentence, total in zip(text.read_text().splitlines(), totals, strict=True):
        proofs = ask(program, sentence, True)
        best.append(max(proofs.values()))
        for proof, weight in proofs.items():
            for clause in re.findall(r"\d+", str(proof)):
                counts[int(clause)] += weight / total
    differences = []
    for theirs, flags in [(totals, ["--decode", "probability"]), (best, ["--scores"])]:
        lines = treewise.text("grammar", "parse", grammar, text, *flags).splitlines()
        differences += [
            float(line.split()[0]) - math.log(own) for line, own in zip(lines, theirs, strict=True)
        ]
    ours = [
        one["parses"][0]["rule_counts"]
        for one in treewise.measure("grammar", "parse", grammar, text, "--decode", "counts").figures[
            "by_sentence"
        ]
    ]
    differences += [sum(column) - counts[clause] for clause, column in enumerate(zip(*ours, strict=True))]
    return max(map(abs, differences))


def compare(treewise: Treewise, name: str, folder: Path) -> list[object]:
    rules = PROGRAMS[name]
    grammar, text = write_lines(folder / "program.pl", for_treewise(rules)), folder / "sentences.txt"
    drawn = treewise.text(
        "grammar", "sample", grammar, "-n", 50 * SENTENCES, "--max-words", MAX_WORDS[name], "--to", "words"
    )
    sentences = list(filter(None, dict.fromkeys(drawn.splitlines())))[:SENTENCES]
    write_lines(text, sentences)
    program, times = for_problog(rules, False), []
    for _ in range(ROUNDS):
        start = perf_counter()
        totals = [sum(ask(program, sentence, False).values()) for sentence in sentences]
        theirs = perf_counter() - start
        times.append(
            (
                theirs,
                treewise.measure(
                    "--threads", 1, "grammar", "parse", grammar, text, "--decode", "probability"
                ).seconds,
            )
        )
    ratios = [theirs / ours for theirs, ours in times]
    return [
        name,
        len(sentences),
        f"{largest_difference(treewise, rules, grammar, text, totals):.0e}",
        *(f"{median(column):.3f}" for column in zip(*times, strict=True)),
        spread(ratios, 0),
    ]


def main() -> None:
    treewise = binary_parser(__doc__).parse_args().treewise
    with TemporaryDirectory() as folder:
        header = ["Program", "Sentences", "Largest difference", "ProbLog, s", "treewise, s", "Ratio"]
        print_table(header, (compare(treewise, name, Path(folder)) for name in PROGRAMS))


if __name__ == "__main__":
    main()
