//! Runs that succeed, and say why the result may not be what was meant.

use crate::common::Folder;
use crate::common::reading::with_parser;

const TREES: [&str; 4] = ["(S (A a) (B b))", "(S (C c) (D d))", "(S (A a) (B e))", "(S (C c) (D f))"];

fn table(header: &str, cells: [&str; 4]) -> String {
    let rows = cells.iter().zip(TREES).map(|(cells, tree)| format!("{cells},{tree}\n"));
    format!("{header},tree\n{}", rows.collect::<String>())
}

fn folder() -> Folder {
    let folder = Folder::with_splits();
    folder.write("yes.csv", table("label", ["yes", "no", "yes", "no"]));
    folder.write("cased.csv", table("label", ["Yes", "no", "yes", "no"]));
    folder.write("two.csv", table("label,other", ["yes,a", "no,a", "yes,b", "no,b"]));
    folder.write("new.csv", table("label", ["maybe", "no", "yes", "no"]));
    folder.write("gaps.csv", table("label", ["0.5", "NA", "1.5", "2"]));
    folder.write("foreign.csv", "tree\n(X (Y p))\n(X (Y q))\n(X (Y r))\n");
    for (name, labels) in
        [("signs.dat", [1, -1, 1, -1]), ("grades.dat", [2, -1, 1, -1]), ("open.dat", [1, 0, 1, -1])]
    {
        let lines = labels.iter().zip(TREES).map(|(label, tree)| format!("{label} |BT| {tree} |ET|\n"));
        folder.write(name, lines.collect::<String>());
    }
    folder
}

/// Each is a run that is as meant, one that is not, and what only the second says.
#[track_caller]
fn check(folder: &Folder, cases: &[(&str, &str, &str)]) {
    for (sound, odd, message) in cases {
        assert!(!folder.succeeds(sound).err.contains(message), "{sound}");
        let said = folder.succeeds(odd).err;
        assert!(said.contains(message), "{odd}: {said}");
    }
}

#[test]
fn examples_and_labels() {
    check(
        &folder(),
        &[
            (
                "train yes.csv -o m",
                "train cased.csv --task classify -o c",
                "Yes and yes differ only in letter case",
            ),
            ("predict m yes.csv", "predict m new.csv", "new.csv:2:1: the model has no class maybe"),
            ("predict m yes.csv", "predict m foreign.csv", "all examples get the same scores"),
            ("train yes.csv --skip-bad -o g", "train gaps.csv --skip-bad -o g", "skipped as malformed: 1"),
            ("svm-learn -t 5 -z r grades.dat s", "svm-learn -t 5 grades.dat s", "only the sign"),
            ("svm-classify signs.dat s", "svm-classify open.dat s", "open.dat:2:1: the label is 0"),
        ],
    );
}

#[test]
fn models_of_different_labels_are_not_compared() {
    let folder = folder();
    folder.succeeds("train two.csv -o first");
    folder.succeeds("train two.csv --label other -o second");
    folder.succeeds("predict first two.csv --against first");
    folder.fails("predict first two.csv --against second", 1, "read different labels");
}

#[test]
fn idle_flags() {
    let attach = "attach compare --train dev.mrg --models frequency";
    check(
        &folder(),
        &[
            ("gram yes.csv --kernel pt --mu 0.9", "gram yes.csv --mu 0.9", "--mu is without effect"),
            (
                "train yes.csv --lambda 0.3 -o m",
                "train yes.csv --kernel sst(lambda=0.3) --lambda 0.3 -o m",
                "--lambda is without",
            ),
            (
                "train two.csv --view tree -o m",
                "train two.csv --kernel sst(tree) --view other -o m",
                "--view is without",
            ),
            (&format!("{attach},perceptron --epochs 2"), &format!("{attach} --epochs 2"), "\"Perceptron\""),
        ],
    );
}

#[test]
fn text() {
    let folder = with_parser("");
    folder.write("apart.txt", "Dogs bark .\nSee Mr. Fox etc.");
    folder.write("joined.txt", "Dogs bark.");
    folder
        .write("study.csv", "subj,item,word\n1,1,Dogs\n1,1,bark\n1,2,Cats\n1,2,do so\n2,2,Cats\n2,2,do so\n");
    let (parse, study) =
        ("parse --model model --tokenized", "surprisal study.csv --model model --column word");
    check(&folder, &[(&format!("{parse} apart.txt"), &format!("{parse} joined.txt"), "is one word")]);
    folder.succeeds(&format!("{study} --item subj,item -o out.csv"));
    assert!(folder.text("out.csv").starts_with("sentence,position,word,"));
}

#[test]
fn the_name_of_an_output_is_heeded_or_warned_of() {
    let folder = folder();
    let convert = |name: &str| format!("trees convert dev.mrg -o {name}");
    for (name, start) in [("a.gz", &b"\x1f\x8b"[..]), ("a.zst", b"\x28\xb5"), ("a.jsonl", b"{")] {
        folder.succeeds(&convert(name));
        assert!(folder.read(name).starts_with(start), "{name}");
        assert_eq!(folder.json(&format!("trees stats {name}")), folder.json("trees stats dev.mrg"));
    }
    folder.succeeds("train yes.csv -o m");
    folder.succeeds("predict m yes.csv -o out.csv");
    assert!(folder.text("out.csv").starts_with("id,prediction,"));
    std::fs::create_dir(folder.path("bank")).unwrap();
    folder.succeeds(&convert("bank/a.mrg"));
    check(&folder, &[("trees convert bank -o b.mrg", "trees convert bank -o bank/b.mrg", "inside bank")]);
}
