"""Small files of the names that the manual and the help use, made from the built-in sample treebank.

There are no models among them: a page trains those that it needs, as its reader must.
"""

import csv
import gzip
import io

import treewise
from conftest import REPOSITORY

TREES = treewise.sample_trees()
TRAIN, DEV, TEST = TREES[:120], TREES[120:140], TREES[140:160]
TREEBANKS = {
    "train": TRAIN,
    "dev": DEV,
    "test": TEST,
    "treebank": TEST,
    "penn/train": TRAIN,
    "penn/dev": DEV,
    "penn/test": TEST,
    "craft/train": TRAIN,
    "craft/dev": DEV,
    "masc/train": DEV,
    "gum/trees": TEST,
}
GENRES = {"academic": DEV, "interview": TEST}


def lines(items):
    return "".join(f"{item}\n" for item in items)


def table(header, rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows([header.split(), *rows])
    return text.getvalue()


def text_of(tree):
    return " ".join(tree.leaves())


def class_of(tree):
    return "clause" if tree.subtrees("SBAR") else "place" if tree.subtrees("PP") else "plain"


def labelled(trees, separator=","):
    return table("label tree", [(class_of(tree), tree) for tree in trees], separator)


def sentiments(tree):
    words = "".join(f" ({len(word) % 5} {word})" for word in tree.leaves())
    return f"({len(tree.leaves()) % 5}{words})"


def svm_light(trees):
    def example(tree):
        return f"{1 if tree.subtrees('PP') else -1} |BT| {tree} |ET| 1:{len(tree.leaves())} 2:{tree.height()}"

    return lines(map(example, trees))


def kelp(trees):
    """With the views of the TREC questions."""

    def example(tree):
        bag = " ".join(f"{word}:1" for word in sorted(set(tree.leaves())) if word.isalpha())
        views = " ".join(f"|BT:{view}| {tree} |ET|" for view in ["grct", "lct", "loct", "cgrct", "clct"])
        return f"{class_of(tree)} |BS:quest| {text_of(tree)} |ES| |BV:bow| {bag} |EV| {views}"

    return lines(map(example, trees))


def answers(trees):
    """A question's right answer is the same sentence, and the two before it are wrong."""
    rows = [
        (query, int(back == 0), (query + back) % 4, tree, trees[query - back])
        for query, tree in enumerate(trees)
        for back in range(3)
    ]
    return table("qid label bm25 question answer", rows)


def study_items(trees):
    rows = [(number // 2, "ab"[number % 2], 2, text_of(tree)) for number, tree in enumerate(trees)]
    return table("item condition critical_position sentence", rows)


def study_regions(trees):
    rows = [
        (number // 2, "ab"[number % 2], text_of(region))
        for number, tree in enumerate(trees)
        for region in tree.children()
    ]
    return table("item condition text", rows)


def hairpins(stems, with_structures=True):
    def record(stem):
        loop = "A" * (3 + len(stem) % 2)
        bases = stem + loop + stem[::-1].translate(str.maketrans("GC", "CG"))
        return treewise.rna.Strand(
            bases, "(" * len(stem) + "." * len(loop) + ")" * len(stem) if with_structures else None, stem
        )

    return lines(map(record, stems))


def write_files(folder):
    parser, grammar = treewise.Parser(), treewise.Grammar.induce(TREES)
    tokens = [tree.leaves() for tree in TEST]
    words = sorted({word for tree in DEV for word in tree.leaves() if word.isalpha()})
    files = {f"{name}/trees.mrg": lines(trees) for name, trees in TREEBANKS.items()} | {
        "trees.mrg": lines(TEST),
        "train.mrg": lines(TRAIN),
        "test.mrg": lines(TEST),
        "gold.mrg": lines(TEST),
        "parsed.mrg": lines(parser.parse_many(tokens)),
        "baseline.mrg": lines(grammar.parse_many(tokens)),
        "collins.prm": lines(f"DELETE_LABEL {label}" for label in ["TOP", "-NONE-", ",", "."]),
        "first.pcfg": str(grammar),
        "sentences.txt": lines(map(text_of, TEST)),
        "labelled.txt": lines(f"{class_of(tree)}\t{text_of(tree)}" for tree in TEST),
        "stimuli.csv": (REPOSITORY / "docs/stimuli.csv").read_text(encoding="utf-8"),
        "items.csv": study_items(TEST),
        "regions.csv": study_regions(TEST),
        "train.csv": labelled(TRAIN),
        "test.csv": labelled(TEST),
        "train.tsv": labelled(TRAIN, "\t"),
        "labelled.tsv": labelled(TEST, "\t"),
        "test.tsv": labelled(TEST, "\t"),
        "train.dat": svm_light(TRAIN),
        "test.dat": svm_light(TEST),
        "questions.klp": kelp(TRAIN),
        "test.klp": kelp(TEST),
        "answers-train.csv": answers(DEV),
        "answers-test.csv": answers(TEST),
        "train.conllu": parser.conllu(TRAIN),
        "test.conllu": parser.conllu(TEST),
        "fiveclass/train.txt": lines(map(sentiments, DEV)),
        "fiveclass/dev.txt": lines(map(sentiments, TEST)),
        "questions.tsv": table("label question", [(class_of(tree), text_of(tree)) for tree in TEST], "\t"),
        **{f"{genre}/{part}.mrg": lines(own[part::5]) for genre, own in GENRES.items() for part in range(5)},
        "src/loops.py": "def total(xs):\n    return sum(x for x in xs if x)\n" * 2,
        "rna.pcfg": (REPOSITORY / "docs/rna.pcfg").read_text(encoding="utf-8"),
        "known.dbn": hairpins(["GGC", "GCG", "CGGC", "GGGC", "CCG", "GCCG"]),
        "gold.dbn": hairpins(["GGG", "CGCG"]),
        "predicted.dbn": hairpins(["GGG", "CGCG"]),
        "sequences.fasta": hairpins(["GGG", "CGCG"], with_structures=False),
        "stop.txt": lines(["a", "the"]),
        "pairs.csv": table("input output", [(word, f"{word}s") for word in words]),
        "inputs.txt": lines(words[:5]),
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    (folder / "train_5500.coarse.klp.gz").write_bytes(gzip.compress(kelp(TRAIN).encode()))
