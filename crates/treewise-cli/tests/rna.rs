//! RNA through `treewise grammar` and `treewise kde`

use crate::common::{Folder, number};

const KNOWN: &str =
    ">one\nGGGAAACCC\n(((...)))\n>two\nGCGAAAACGCA\n(((....))).\n>three\nAGGCAAAGCC\n.(((...)))\n";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("rna.pcfg", include_str!("../../../docs/rna.pcfg"));
    folder.write("known.dbn", KNOWN.repeat(4));
    folder.write("new.fasta", ">new one\nggcaaa\ngcc\n\n>dna\nTGCGAAACGC\n");
    folder.succeeds("grammar reestimate rna.pcfg known.dbn --prior 1 -o fitted.pcfg");
    folder
}

const FOLDED: &str = ">new one\nggcaaagcc\n(((...)))\n>dna\nTGCGAAACGC\n.(((...)))\n";

#[test]
fn one_command_folds_a_fasta_file() {
    let folder = folder();
    assert_eq!(folder.succeeds("grammar parse fitted.pcfg new.fasta").out, FOLDED);
    folder.succeeds("grammar parse fitted.pcfg known.dbn --scores -o again.dbn");
    assert_eq!(folder.json("grammar score known.dbn again.dbn")["f1"], 100.0);
    assert_eq!(
        folder.succeeds("grammar parse fitted.pcfg new.fasta --k-best 3").out.matches(">dna").count(),
        3
    );
    assert_eq!(
        folder.json("grammar parse fitted.pcfg new.fasta")["by_sentence"][0]["parses"][0]["structure"],
        "(((...)))"
    );
    folder.fails("grammar parse fitted.pcfg new.fasta --decode brackets", 2, "only a derivation pairs bases");
    folder.fails("grammar parse fitted.pcfg new.fasta -o out.mrg", 1, "dot-bracket");
}

#[test]
fn each_estimator_learns_structures_over_the_grammar() {
    let folder = folder();
    for flags in ["--grammar-weight 1", "--estimator ridge", "--estimator softmax --penalty 1 --k-best 3"] {
        folder.succeeds(&format!("kde train known.dbn --grammar rna.pcfg {flags} -o rna.model"));
        assert_eq!(folder.succeeds("kde parse rna.model known.dbn").out, KNOWN.repeat(4), "{flags}");
    }
    let runs = &folder.json("kde compare --train known.dbn --test known.dbn --grammar rna.pcfg")["runs"];
    assert!(runs.as_array().unwrap().iter().all(|run| run["f1"] == 100.0), "{runs}");
    folder.fails("kde train known.dbn -o m.model", 2, "grammar is needed for RNA");
    folder.fails(
        "kde train new.fasta --grammar rna.pcfg -o m.model",
        1,
        "new.fasta:1:1: this sequence has no structure",
    );
    folder.write("tight.dbn", "GGGAAACCC\n(((...)))\nGC\n()\n");
    folder.fails(
        "kde train tight.dbn --grammar rna.pcfg -o m.model",
        1,
        "tight.dbn:3:1: the rules do not derive these base pairs",
    );
}

#[test]
fn base_pairs_are_scored_whatever_the_format() {
    let folder = Folder::new();
    let alignment =
        "# STOCKHOLM 1.0\na GGG-AA\nb GG-AAA\n#=GC SS_cons <<<...\n\na ACCC\nb ACCC\n#=GC SS_cons .>>>\n//\n";
    folder.write("gold.sto", alignment);
    folder.write("test.dbn", ">a\nGGGAAACCC\n(((...))) (-1.20)\n>b\nGGAAAACCC\n([....)].\n");
    let totals = folder.json("grammar score gold.sto test.dbn");
    assert_eq!(["matched", "gold_pairs", "test_pairs"].map(|key| number(&totals[key])), [4.0, 5.0, 5.0]);
    for (text, message) in [
        (">a\nGGGAAACCC\n(((...))\n", "has 9 letters, and its structure has 8 marks"),
        (">a\nGGGAAACCC\n(((...)).\n", "at position 1, is never closed"),
        (
            ">a\nGGGAAACC\n((....))\n>b\nGGAAAACCC\n.........\n",
            "bad.dbn:1:1: this sequence is not the gold one",
        ),
    ] {
        folder.write("bad.dbn", text);
        folder.fails("grammar score gold.sto bad.dbn", 1, message);
    }
    folder.fails("evalb gold.sto test.dbn", 2, "grammar score");
}
