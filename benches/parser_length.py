"""The parser's time for each word, by the length of the sentence, on one thread and without loading.

The last rows join the sentences into longer ones, with a semicolon for each full stop.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from harness import binary_parser, measure, print_table, write_lines

RANGES = [(1, 10), (11, 20), (21, 40), (41, 80)]
JOINED = [200, 2000]
WORDS = 40_000
ROUNDS = 3


def main() -> None:
    parser = binary_parser(__doc__)
    parser.add_argument("--test", type=Path, required=True, help="trees, for their words")
    parser.add_argument("--model", type=Path, help="default: the built-in one")
    options = parser.parse_args()
    sentences = [line.split(" ") for line in options.treewise.trees(options.test, "--to", "words")]
    sets = {
        f"{low}-{high}": [words for words in sentences if low <= len(words) <= high] for low, high in RANGES
    }
    running = [";" if word == "." else word for sentence in sentences for word in sentence]
    for length in JOINED:
        sets[str(length)] = [running[end - length : end] for end in range(length, len(running) + 1, length)]
    command = [options.treewise.binary, "parse", "--tokenized", "--threads", 1]
    command += ["--model", options.model] if options.model else []

    def seconds(lines: list[list[str]]) -> float:
        with TemporaryDirectory() as folder:
            path = write_lines(Path(folder, "words"), map(" ".join, lines))
            return min(measure(*command, path).cpu_seconds for _ in range(ROUNDS))

    loading = seconds([["Yes"]])

    def row(name: str, lines: list[list[str]]) -> list[object]:
        lines = lines * -(-WORDS // sum(map(len, lines)))
        return [name, 1e6 * (seconds(lines) - loading) / sum(map(len, lines))]

    print_table(
        ["Words in a sentence", "Microseconds a word"], (row(*group) for group in sets.items() if group[1])
    )


if __name__ == "__main__":
    main()
