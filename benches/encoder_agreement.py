"""The largest differences between treewise and the transformers library, in full precision.

The texts have accents and emoji, and the last is longer than the model's window if that holds at most
`--longest` pieces. For GPT-2 and Pythia, the wordsprobability package is a second reference.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from wordsprobability import get_surprisal_per_word

import treewise
from harness import binary_parser, print_table
from transformers_peer import Reference

SHORT = ["The horse raced past the barn fell.", "Zoë's naïve café in Łódź 👍🏽 costs 12€, 東京 too! 👨‍👩‍👧"]
ORACLES = {"openai-community/gpt2": "gpt2-small", "EleutherAI/pythia-70m": "pythia-70m"}
# That package cuts every text at this many pieces, whatever the model's window.
ORACLE_WINDOW = 1022


def differences(name: str, words: list[str], longest: int) -> Iterator[object]:
    reference = Reference(name)
    window, layers = reference.config.max_position_embeddings, [1, reference.config.num_hidden_layers]
    texts = [*SHORT, " ".join(words[: window if window <= longest else 200])]
    encoder = treewise.Encoder(name, layers=layers, precision="full")

    def largest(pairs: Iterator[tuple[object, object]]) -> str:
        return f"{max(np.abs(np.asarray(ours) - np.asarray(theirs)).max() for ours, theirs in pairs):.1e}"

    yield from [name, f"{len(reference.pieces(texts[-1].split())[0])} of {window}"]
    yield largest((encoder(text.split()), reference.states(text.split(), layers)) for text in texts)
    if not reference.is_causal:
        yield from ["", ""]
        return
    model = treewise.LanguageModel(name)

    def measured(text: str, column: str = "lm_surprisal", plain: bool = False) -> list[float]:
        return treewise.Parser().surprisal(text, lm=model, split_sentences=False, plain_sum=plain, beam=1)[
            column
        ]

    yield largest((measured(text, plain=True), reference.predictions(text.split())[:, 1]) for text in texts)
    if window > ORACLE_WINDOW + 2:
        texts[-1] = " ".join(words[:200])
    oracle = ORACLES.get(name)
    yield (
        largest(
            (measured(text), get_surprisal_per_word(text, oracle).surprisal / np.log(2)) for text in texts
        )
        if oracle
        else ""
    )


def main() -> None:
    parser = binary_parser(__doc__)
    parser.add_argument("--trees", type=Path, required=True, help="whose words make the long text")
    parser.add_argument("--longest", type=int, default=2048)
    parser.add_argument("names", nargs="+")
    options = parser.parse_args()
    # An encoder reads a treebank's marks and clitics in ordinary spelling, and the reference does not.
    tokens = options.treewise.text("trees", "convert", options.trees, "--clean", "--to", "words").split()
    words = [token for token in tokens if token.isalpha()]
    header = [
        "Model",
        "Longest text, in pieces",
        "Hidden states",
        "Log probabilities, bits",
        "wordsprobability, bits",
    ]
    print_table(header, (list(differences(name, words, options.longest)) for name in options.names))


if __name__ == "__main__":
    main()
