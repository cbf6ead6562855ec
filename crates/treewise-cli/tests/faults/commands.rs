//! A small run of every command, and the files that those runs read.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use crate::common::{Folder, SAMPLE};

/// `@name` is an output that may go to standard output, and `^name` one that may not.
const RUNS: [&str; 34] = [
    "trees stats trees.mrg",
    "trees convert trees.mrg -o @out",
    "trees search NP trees.mrg --count -o @out",
    "draw trees.mrg -o @out",
    "attach compare --train trees.mrg --sizes 4 --models perceptron --report ^page",
    "attach train --train trees.mrg --learner recursive --pooled --max-epochs 1 -o ^saved",
    "attach eval attach.model trees.mrg",
    "attach forests trees.mrg -o @out",
    "grammar induce trees.mrg -o @out",
    "grammar sample g.pcfg -o @out",
    "grammar parse g.pcfg words.txt -o @out",
    "grammar reestimate g.pcfg words.txt --iterations 1 -o @out",
    "grammar sample g.pl -o @out",
    "grammar parse rna.pcfg known.dbn -o @out",
    "grammar score known.dbn known.dbn",
    "kde train known.dbn --grammar rna.pcfg --cv 2 -o ^saved",
    "kde compare --train trees.mrg --models scfg,kde --cv 2 --report ^page",
    "kde train trees.mrg --estimator ridge --cv 2 -o ^saved",
    "kde parse kde.model words.txt -o @out",
    "parser train --train trees.mrg --epochs 1 --hidden 32 --embedding 32 -o ^saved",
    "parse words.txt --model parser.model --beam 2 -o @out",
    "surprisal words.txt --model parser.model --beam 2 -o @out --report ^page",
    "complexity trees.mrg --dlt-variants -o @out",
    "rerank train --train trees.mrg --folds 2 --voters 2 --k-best 3 --beam 3 --epochs 1 --hidden 32 \
     --embedding 32 --save-lists ^lists -o ^saved",
    "rerank apply rerank.model lists.tsv -o @out",
    "gram trees.mrg --kernel pt+sst -o @out",
    "similar trees.mrg --top 2 -o @out",
    "train examples.tsv --task regress --kernel pt+sst -o ^saved",
    "train examples.tsv --task regress --learner linear -o ^saved",
    "predict rank.model examples.tsv -o @out --trec-run @run",
    "explain rank.model",
    "svm-learn -t 5 train.dat ^saved",
    "svm-classify train.dat light.model @out",
    "evalb trees.mrg trees.mrg",
];

pub(crate) const OLD: &str = "an earlier result";

/// What an earlier run left under the name of an `output`. A model replaces only a model.
pub(crate) fn old(output: &str) -> &'static str {
    if output == "saved" { "SVM-light Version of an earlier model" } else { OLD }
}

pub(crate) type Files = BTreeMap<String, Vec<u8>>;

static INPUTS: LazyLock<Files> = LazyLock::new(|| {
    let folder = Folder::new();
    let trees = SAMPLE.split_inclusive('\n').filter(|line| line.starts_with('('));
    folder.write("trees.mrg", trees.take(12).collect::<String>());
    for (name, source) in [
        ("examples.tsv", "../treewise/tests/models/predictor-examples.tsv"),
        ("attach.model", "../treewise/tests/models/attach-1-frequency.model"),
        ("parser.model", "../treewise/tests/models/parser-1.model"),
        ("kde.model", "../treewise/tests/models/kde-1-ridge.model"),
        ("rerank.model", "../treewise/tests/models/rerank-1-perceptron.model"),
        ("rna.pcfg", "../../docs/rna.pcfg"),
        ("train.dat", "tests/reference/svmlight-tk/class.train"),
        ("light.model", "tests/reference/svmlight-tk/sst.model"),
    ] {
        folder.write(name, fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(source)).unwrap());
    }
    folder.write("g.pl", "1 :: s --> w(X), w(X).\nw(a) --> [a].\nw(b) --> [b].\n");
    folder.write("known.dbn", ">a\nGGAAACC\n((...))\n>b\nGCAAAGC\n((...))\n");
    folder.succeeds("trees convert trees.mrg --to words -o words.txt");
    folder.succeeds("grammar induce trees.mrg -o g.pcfg");
    folder.succeeds("grammar parse g.pcfg words.txt --k-best 4 -o lists.tsv");
    folder.succeeds("train examples.tsv --task rank -o rank.model");
    files_in(&folder)
});

#[derive(Clone, Copy)]
pub(crate) struct Run(&'static str);

pub(crate) fn runs() -> impl Iterator<Item = Run> {
    RUNS.into_iter().map(Run)
}

/// Each run with each of its outputs.
pub(crate) fn outputs() -> impl Iterator<Item = (Run, &'static str)> {
    runs().flat_map(|run| run.outputs().map(move |output| (run, output)))
}

impl Run {
    pub(crate) fn outputs(self) -> impl Iterator<Item = &'static str> {
        self.0.split(' ').filter_map(|word| word.strip_prefix(['@', '^']))
    }

    pub(crate) fn inputs(self) -> impl Iterator<Item = &'static str> {
        self.0.split(' ').filter(|word| INPUTS.contains_key(*word))
    }

    pub(crate) fn may_print(self, output: &str) -> bool {
        self.0.contains(&format!("@{output}"))
    }

    pub(crate) fn line(self) -> String {
        self.0.replace(['@', '^'], "")
    }

    pub(crate) fn sending(self, output: &str, to: &str) -> String {
        let is_output = |word: &str| word.strip_prefix(['@', '^']) == Some(output);
        let words = self.0.split(' ').map(|word| if is_output(word) { to } else { word });
        words.collect::<Vec<_>>().join(" ").replace(['@', '^'], "")
    }

    /// With the first output on standard output, if it may go there.
    pub(crate) fn printing(self) -> String {
        let output = self.outputs().find(|output| self.may_print(output));
        output.map_or_else(|| self.line(), |output| self.sending(output, "-"))
    }

    /// With its inputs, and an earlier result in the place of each output.
    pub(crate) fn folder(self) -> Folder {
        let folder = Folder::new();
        self.inputs().for_each(|name| folder.write(name, &INPUTS[name]));
        self.outputs().for_each(|name| folder.write(name, old(name)));
        folder
    }
}

pub(crate) fn folder_with_all_inputs() -> Folder {
    let folder = Folder::new();
    INPUTS.iter().for_each(|(name, content)| folder.write(name, content));
    folder
}

/// The plain files, hidden ones too.
pub(crate) fn files_in(folder: &Folder) -> Files {
    let entries = fs::read_dir(folder.path(".")).unwrap().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().unwrap().is_file());
    files.map(|file| (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap())).collect()
}

/// In `script`, "$0" is the program.
pub(crate) fn shell(folder: &Folder, script: &str) -> Command {
    let mut command = Command::new("sh");
    command.current_dir(folder.path(".")).args(["-c", script, env!("CARGO_BIN_EXE_treewise")]);
    command
}
