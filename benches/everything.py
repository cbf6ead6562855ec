"""Runs every benchmark, each beside its peer or baseline, and prints their tables as one Markdown page.

A benchmark whose data, peer or package is missing is listed at the end as not run. The exit status is 1
if one fails.
"""

import argparse
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter

from harness import RELEASE_BINARY

BENCHES = Path(__file__).resolve().parent
CARGO = f"cargo {{}} --quiet --manifest-path {shlex.quote(str(BENCHES / 'Cargo.toml'))}"

# Each is a flag, and a name that the commands below start a path with.
FOLDERS = {
    "data": "the public corpora: craft, masc, gum, icepahc, greynir, trec, mctb and garden-path",
    "penn": "the Penn sample, in train, dev and test",
    "svm-light": "SVM-Light-TK's svm_learn and svm_classify",
    "cky": "Johnson's lncky",
    "roark": "Roark's parser, with bin and data",
    "kenlm": "KenLM's lmplz and query",
    "baseline": "an earlier build of treewise, and its english.model",
    "ewt": "the English EWT treebank of Universal Dependencies",
    "blimp": "BLiMP's .jsonl files",
    "sentiment": "the Stanford Sentiment Treebank's train.txt and dev.txt",
    "trecqa": "TrecQA's train.csv, dev.csv and test.csv",
    "rna": "the alignments tRNA1415G.sto and 5S_rRNA.sto",
    "parsed": "parsed English text, in the folders first and second",
}
PENN = "--train @penn/train --dev @penn/dev --test @penn/test"
PENN_TO_TEST = "--train @penn/train --dev @penn/test"
ROBERTA, GPT2 = "FacebookAI/roberta-base", "openai-community/gpt2"
OTHER_ENCODERS = (
    "google-bert/bert-base-cased distilbert/distilbert-base-uncased FacebookAI/xlm-roberta-base"
    " EleutherAI/pythia-70m HuggingFaceTB/SmolLM2-135M"
)
CRAFT = "--train @data/craft/train --test @data/craft/dev"
CORPORA = " ".join(f"@data/{name}" for name in ["craft", "masc", "gum", "icepahc", "greynir"])
TREC = "--train @data/trec/train_5500.coarse.klp.gz --test @data/trec/TREC_10.coarse.klp.gz"


@dataclass(frozen=True)
class Benchmark:
    name: str
    line: str
    package: str | None = None


BENCHMARKS = [
    Benchmark("attach-accuracy", f"attach_accuracy.py {PENN} --variants"),
    Benchmark("attach-splits", f"treewise attach compare {PENN} --splits 5 --pooled --paths-from subset"),
    Benchmark("attach-craft", f"treewise attach compare {CRAFT} --sizes 100,500,2000,10000,all"),
    Benchmark("decays", "decays.py --penn @penn --trec @data/trec"),
    Benchmark("attach-scale", "attach_scale.py --train @data/craft/train --dev @data/craft/dev"),
    Benchmark("perceptron", CARGO.format("bench") + " --bench perceptron -- @penn/train"),
    Benchmark("network", "attach_torch.py --train @penn/train", package="torch"),
    Benchmark("parser-penn", "parser_peer.py --train @penn/train @penn/dev --test @penn/test --roark @roark"),
    Benchmark("parser-craft", f"parser_peer.py {CRAFT} --roark @roark --beams 6 32"),
    Benchmark(
        "parser-english",
        "english.py --masc @data/masc --craft @data/craft/dev --against @baseline/english.model",
    ),
    Benchmark(
        "parser-ewt",
        f"treewise parser train -o {os.devnull}"
        " --train @ewt/en_ewt-ud-train.conllu --dev @ewt/en_ewt-ud-test.conllu",
    ),
    Benchmark("parser-length", "parser_length.py --test @data/craft/dev"),
    Benchmark(
        "perplexity",
        "perplexity.py --craft @data/craft/train --gum @data/gum/trees --masc @data/masc --kenlm @kenlm"
        " --model @baseline/english.model",
    ),
    Benchmark("garden-paths", "garden_paths.py --items @data/garden-path --accurate"),
    Benchmark("blimp", "blimp.py --blimp @blimp"),
    Benchmark("misspellings", "misspellings.py --trees @data/mctb/gold"),
    Benchmark("search", "search_peer.py --trees @data/craft", package="nltk"),
    Benchmark("beam", "surprisal_beam.py --masc @data/masc --items @data/garden-path"),
    Benchmark("rerank-penn", "rerank.py --train @penn/train @penn/dev --test @penn/test"),
    Benchmark("rerank-craft", f"rerank.py {CRAFT} --folds 3 --first 3400"),
    Benchmark("mctb", "mctb.py --mctb @data/mctb"),
    Benchmark("encoder-chart", f"treewise kde train {PENN_TO_TEST} --encoder {ROBERTA} -o {os.devnull}"),
    Benchmark("encoder-parser", f"treewise parser train {PENN_TO_TEST} --encoder {GPT2} -o {os.devnull}"),
    Benchmark(
        "encoder-attach", f"treewise attach compare {PENN} --models contextual --sizes 2000 --encoder {GPT2}"
    ),
    Benchmark(
        "encoder-speed", f"encoder_speed.py --trees @penn/dev {ROBERTA} {GPT2}", package="transformers"
    ),
    Benchmark(
        "encoder-agreement",
        f"encoder_agreement.py --trees @penn/dev {ROBERTA} {GPT2} {OTHER_ENCODERS}",
        package="wordsprobability",
    ),
    Benchmark("kernels", "kernel_speed.py --train @data/craft/train --svm-classify @svm-light/svm_classify"),
    Benchmark("questions", f"questions.py {TREC} --peer @svm-light"),
    Benchmark("svm-scale", f"svm_scale.py {CRAFT} --corpora {CORPORA}"),
    Benchmark("million", "million.py --first @parsed/first --second @parsed/second"),
    Benchmark("sentences", "sentences.py --trec @data/trec --trecqa @trecqa"),
    Benchmark(
        "tree-lstm",
        "tree_lstm_torch.py --train @sentiment/train.txt --dev @sentiment/dev.txt",
        package="torch",
    ),
    Benchmark("python", "python_gram.py --train @data/craft/train", package="treewise"),
    Benchmark("chart", f"parse_speed.py {PENN} --lncky @cky/lncky"),
    Benchmark("kde-paper", "kde_table.py --variants"),
    Benchmark("kde-crossing", "kde_crossing.py"),
    Benchmark("clauses", "clauses_peer.py", package="problog"),
    Benchmark("rna", "rna.py @rna/tRNA1415G.sto @rna/5S_rRNA.sto"),
    Benchmark("kde-penn", f"treewise kde compare {PENN}"),
    Benchmark("kde-craft", f"treewise kde compare {CRAFT}"),
    Benchmark(
        "hot-paths",
        "hot_paths.py --train @data/craft/train --questions @data/trec/train_5500.coarse.klp.gz"
        " --baseline @baseline/treewise",
    ),
    Benchmark("growth", "growth.py --train @data/craft/train"),
]


def folder_named(word: str) -> str | None:
    return word[1:].partition("/")[0] if word.startswith("@") else None


def lacking(benchmark: Benchmark, folders: dict[str, Path | None]) -> list[str]:
    named = dict.fromkeys(filter(None, map(folder_named, shlex.split(benchmark.line))))
    flags = [f"--{name}" for name in named if folders[name] is None]
    lacks_package = benchmark.package is not None and find_spec(benchmark.package) is None
    return [*flags, f"the package {benchmark.package}"] if lacks_package else flags


def expand(word: str, folders: dict[str, Path | None], binary: Path) -> list[object]:
    if name := folder_named(word):
        return [Path(str(folders[name]), word.partition("/")[2]).resolve()]
    if word.endswith(".py"):
        return [sys.executable, BENCHES / word, "--treewise", binary]
    return [binary if word == "treewise" else word]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, content in FOLDERS.items():
        parser.add_argument(f"--{name}", dest=name, type=Path, metavar="FOLDER", help=content)
    parser.add_argument("--treewise", type=Path, help="the binary (default: a release build, made first)")
    parser.add_argument("--only", nargs="+", choices=[listed.name for listed in BENCHMARKS], metavar="NAME")
    options = parser.parse_args()
    folders = {name: getattr(options, name) for name in FOLDERS}
    if not options.treewise:
        build = " --release --package treewise-cli --package treewise-benches --bins --examples"
        subprocess.run(shlex.split(CARGO.format("build") + build), check=True)
    binary = options.treewise or RELEASE_BINARY

    not_run, failed = [], []
    for benchmark in (listed for listed in BENCHMARKS if not options.only or listed.name in options.only):
        if needs := lacking(benchmark, folders):
            not_run.append(f"Not run: {benchmark.name} needs {' and '.join(needs)}.")
            continue
        print(f"## {benchmark.name}\n", flush=True)
        start = perf_counter()
        command = [
            str(argument)
            for word in shlex.split(benchmark.line)
            for argument in expand(word, folders, binary)
        ]
        if subprocess.run(command, stdin=subprocess.DEVNULL, check=False).returncode != 0:
            failed.append(f"Failed: {benchmark.name}.")
        print(f"This took {perf_counter() - start:.0f} s.\n", flush=True)
    print("\n".join(not_run + failed))
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
