//! `treewise parser train`

use std::process::Stdio;
use std::time::Duration;

use crate::common::reading::column;
use crate::common::{Folder, number};

const TRAIN: &str = "parser train --train train.mrg --hidden 64 --embedding 32";

#[test]
fn it_trains_and_scores_the_dev_set() {
    let folder = Folder::with_splits();
    let figures = folder.json(&format!("{TRAIN} --epochs 20 --dev dev.mrg -o my.model"));
    assert_eq!((number(&figures["sentences"]), number(&figures["dev"]["sentences"])), (120.0, 30.0));
    assert!(
        number(&figures["train_loss"][19]) < number(&figures["train_loss"][0])
            && number(&figures["dev"]["f1"]) > 60.0
    );
    assert!(folder.path("my.model").exists() && !folder.path("my.model.checkpoint").exists());
}

#[test]
fn a_dev_sentence_counts_though_its_punctuation_is_tagged_otherwise() {
    let folder = Folder::with_splits();
    folder.write("odd.mrg", folder.text("dev.mrg").replace("(. .)", "(NN .)"));
    let dev = &folder.json(&format!("{TRAIN} --epochs 3 --dev odd.mrg -o my.model"))["dev"];
    assert_eq!((number(&dev["valid"]), &dev["f1"]), (30.0, &dev["f1_with_failures"]));
    assert!(number(&dev["matched"]) > 30.0);
}

#[test]
fn a_killed_run_resumes_to_the_same_model() {
    let (folder, train) = (Folder::with_splits(), format!("{TRAIN} --epochs 150"));
    let mut command = folder.command(&format!("{train} --checkpoint-every 0 -o broken.model"));
    let mut run = command.stderr(Stdio::null()).spawn().unwrap();
    while !folder.path("broken.model.checkpoint").exists() {
        assert!(run.try_wait().unwrap().is_none(), "it ended without a checkpoint");
        std::thread::sleep(Duration::from_millis(1));
    }
    run.kill().unwrap();
    run.wait().unwrap();
    folder.fails(&format!("{train} -o broken.model"), 2, "give --resume");
    folder.fails(&format!("{train} --seed 1 --resume -o broken.model"), 1, "other settings");
    assert!(
        folder.succeeds(&format!("{train} --resume -o broken.model")).err.contains("going on after epoch")
    );
    folder.succeeds(&format!("{train} -o whole.model"));
    assert!(folder.read("broken.model") == folder.read("whole.model"));
    assert!(!folder.path("broken.model.checkpoint").exists());
}

#[test]
fn bad_input_is_refused_before_training() {
    let folder = Folder::with_splits();
    folder.write("untagged.mrg", "(S (NP (NN tea)) (VP (VB is)))\n(S (NP (NN tea)) is)\n");
    folder.write("wordless.mrg", "(S (-NONE- *))\n");
    folder.fails("parser train --train untagged.mrg -o my.model", 1, "untagged.mrg:2:1");
    folder.fails("parser train --train wordless.mrg -o my.model", 1, "holds no tree with words");
    folder.fails("parser train --train train.mrg --hidden 50 -o my.model", 2, "a multiple of 32");
    folder.fails(&format!("{TRAIN} -o missing/my.model"), 1, "missing");
    folder.fails(&format!("{TRAIN} -o train.mrg"), 1, "would be overwritten");
}

#[test]
fn lemmas_are_pointed_out_and_stripped_on_request() {
    let folder = Folder::new();
    folder.write("train.mrg", "( (IP (NP (NS menn-maður) (N a-b-a-b)) (VB fóru-fara) (, ---)))");
    folder.write("text", "menn a-b fóru -");
    let unknown = |flags: &str| {
        folder.succeeds(&format!("{TRAIN} {flags} -o my.model"));
        column(&folder.succeeds("surprisal text --tokenized --model my.model").out, "unknown").concat()
    };
    folder.fails(&format!("{TRAIN} -o my.model"), 1, "--strip-lemmas");
    assert_eq!(unknown("--keep-lemmas"), "1111");
    assert_eq!(unknown("--strip-lemmas"), "0000");
}
