//! `treewise attach compare`

use serde_json::Value;

use crate::common::{Folder, number};

const COMPARE: &str = "attach compare --train train.mrg --dev dev.mrg --test test.mrg";

fn runs(figures: &Value) -> &[Value] {
    figures["runs"].as_array().unwrap()
}

fn without_times(mut figures: Value) -> Value {
    figures["runs"].as_array_mut().unwrap().iter_mut().for_each(|run| run["train_seconds"] = Value::Null);
    figures
}

#[test]
fn without_flags_it_prints_table_1_for_the_sample() {
    let ended = Folder::new().succeeds("attach compare");
    assert!(ended.err.contains("built-in sample") && ended.err.contains("model-labelled"), "{}", ended.err);
    let rows = |title: &str| ended.out.lines().filter(|line| line.starts_with(title)).collect::<Vec<_>>();
    assert_eq!(rows("Class")[0].split_whitespace().collect::<Vec<_>>(), ["Class", "Size", "100", "240"]);
    assert_eq!(rows("Prep").len(), 4);
    let last_figure = |row: &&str| row.split_whitespace().last().unwrap().parse::<f64>().unwrap();
    let [frequency, perceptron, network, contextual] =
        rows("Total").iter().map(last_figure).collect::<Vec<_>>()[..]
    else {
        panic!("{}", ended.out)
    };
    assert!(perceptron > frequency + 5.0 && network > frequency + 5.0, "{}", ended.out);
    assert!(contextual > perceptron, "{}", ended.out);
}

#[test]
fn the_json_holds_each_run_with_its_dev_curve() {
    let figures = Folder::with_splits().json(&format!("{COMPARE} --sizes all,40 --epochs 2 --max-epochs 3"));
    let grid: Vec<_> = runs(&figures)
        .iter()
        .map(|run| format!("{} {} {}", run["model"], run["sentences"], run["split"]))
        .collect();
    let expected = ["frequency", "perceptron", "recursive", "contextual"]
        .map(|model| [40, 120].map(|sentences| format!("\"{model}\" {sentences} 1")));
    assert_eq!(grid, expected.concat());
    assert!(number(&figures["paths"]) > 100.0 && number(&figures["mean_candidates"]) > 2.0);
    for run in runs(&figures) {
        let over_all = number(&run["accuracy"]) * number(&figures["coverage"]) / 100.0;
        assert!((number(&run["accuracy_all"]) - over_all).abs() < 1e-9);
        let classes = run["by_class"].as_object().unwrap().iter();
        let weighted =
            classes.map(|(class, accuracy)| number(accuracy) * number(&run["class_shares"][class]));
        assert!((weighted.sum::<f64>() / 100.0 - number(&run["accuracy"])).abs() < 1e-9);
        assert!(number(&run["train_seconds"]) > 0.0);
    }
    let epochs: Vec<_> =
        runs(&figures).iter().map(|run| run["dev_accuracy"].as_array().unwrap().len()).collect();
    assert_eq!(epochs, [0, 0, 2, 2, 6, 6, 5, 5]);
}

#[test]
fn the_seed_decides_the_result_and_the_threads_do_not() {
    let folder = Folder::with_splits();
    let run =
        |flags: &str| without_times(folder.json(&format!("{COMPARE} --sizes 50 --max-epochs 2 {flags}")));
    assert_eq!(run("--threads 1"), run("--threads 3"));
    assert_eq!(run("--threads 1 --splits 2"), run("--threads 5 --splits 2"));
    assert_ne!(run("--seed 1"), run("--seed 2"));
}

#[test]
fn every_learning_flag_changes_the_result() {
    let folder = Folder::with_splits();
    folder.write("classes.txt", "Noun NN*\nVerb VB*\n");
    let shared = ["--pooled", "--no-reduction", "--classes classes.txt"];
    let perceptron = ["--lambda 0.1", "--max-height 1", "--normalize", "--epochs 2", "--update all-violated"];
    let network = [
        "--units 7",
        "--positions 1",
        "--recipe paper",
        "--no-pretraining",
        "--learning-rate 0.001",
        "--batch-size 5",
        "--max-epochs 1",
        "--patience 1",
    ];
    for (model, flags) in [("perceptron", &perceptron[..]), ("recursive", &network[..])] {
        let run =
            |flag: &str| without_times(folder.json(&format!("{COMPARE} --sizes 30 --models {model} {flag}")));
        let usual = run("");
        for flag in shared.iter().chain(flags) {
            assert_ne!(run(flag), usual, "{model} {flag}");
        }
    }
}

#[test]
fn only_the_contextual_model_sees_words() {
    let folder = Folder::new();
    let tree = |number: usize| match number % 2 {
        0 => format!("(S (VB take) (NP (NP (NN n{number})) (PP (IN of) (NN it))))\n"),
        _ => format!("(S (VB take) (NP (NN n{number})) (PP (IN to) (NN it)))\n"),
    };
    for (name, numbers) in [("train.mrg", 0..40), ("dev.mrg", 40..50), ("test.mrg", 50..70)] {
        folder.write(name, numbers.map(tree).collect::<String>());
    }
    let prepositions = |flags: &str| {
        let figures = folder.json(&format!("{COMPARE} --models {flags}"));
        number(&runs(&figures)[0]["by_class"]["Prep"])
    };
    assert_eq!(["contextual", "contextual --tags-only", "perceptron"].map(prepositions), [100.0, 50.0, 50.0]);
    folder.fails(&format!("{COMPARE} --contextual-epochs 0"), 2, "--contextual-epochs");
}

#[test]
fn splits_that_overlap_are_not_taken_for_independent() {
    let command = format!("{COMPARE} --splits 2 --sizes 60,61 --models frequency,late-closure");
    let contrasts = &Folder::with_splits().json(&command)["contrasts"];
    assert_eq!([&contrasts[0]["paired_by"], &contrasts[1]["paired_by"]], ["splits", "sentences"]);
}

#[test]
fn splits_give_table_2_with_a_paired_test() {
    let folder = Folder::with_splits();
    let command =
        format!("{COMPARE} --splits 5 --pooled --paths-from subset --sizes 24 --models perceptron,recursive");
    let figures = folder.json(&command);
    let (perceptrons, networks) = runs(&figures).split_at(5);
    assert!(perceptrons.iter().zip(networks).all(|(first, second)| first["paths"] == second["paths"]));
    assert!(perceptrons.iter().any(|run| run["paths"] != perceptrons[0]["paths"]));
    let reductions = perceptrons.iter().zip(networks).map(|(first, second)| {
        100.0 * (1.0 - (100.0 - number(&second["accuracy"])) / (100.0 - number(&first["accuracy"])))
    });
    let contrast = &figures["contrasts"][0];
    assert!((number(&contrast["relative_error_reduction"]) - reductions.sum::<f64>() / 5.0).abs() < 1e-9);
    assert_eq!(contrast["paired_by"], "splits");

    let text = folder.succeeds(&command).out;
    assert!(text.contains("Error reduction (%), recursive over perceptron"), "{text}");
    assert!(text.contains(&format!("{:.4}", number(&contrast["test"]["p_value"]))), "{text}");
}

#[test]
fn the_inventory_comes_from_all_training_trees_and_no_others() {
    let folder = Folder::with_splits();
    let paths = |flags: &str| number(&folder.json(&format!("{COMPARE} --models frequency {flags}"))["paths"]);
    let of_train_alone =
        number(&folder.json("attach train --train train.mrg --model frequency -o m")["paths"]);
    assert_eq!(paths("--sizes 10"), of_train_alone);
    assert!(paths("--sizes 10 --paths-from subset") < of_train_alone);
}

#[test]
fn given_only_training_trees_it_splits_them_and_says_so() {
    let ended = Folder::with_splits().succeeds("attach compare --train train.mrg --models frequency");
    assert!(ended.out.starts_with("Sentences: 96 train, 12 dev, 12 test"), "{}", ended.out);
    assert!(ended.err.contains("no --test given") && ended.err.contains("no --dev given"), "{}", ended.err);
}

#[test]
fn impossible_requests_are_refused_with_the_cause() {
    let folder = Folder::with_splits();
    folder.write("one.mrg", "(S (NN tea) (NN time))");
    folder.write("lone.mrg", "(S (NN tea))");
    folder.write("foreign.mrg", "(IP (N te) (V er))");
    folder.write("untagged.mrg", "(S (NN tea) (NN time))\n(S (NN tea) time)");
    folder.fails(&format!("{COMPARE} --sizes 500"), 1, "the training data has 120");
    folder.fails(&format!("{COMPARE} --sizes 0"), 2, "from 1");
    folder.fails(&format!("{COMPARE} --lambda NaN"), 2, "lambda");
    folder.fails(&format!("{COMPARE} --units 0"), 2, "units");
    folder.fails(&format!("{COMPARE} --splits 0"), 2, "splits");
    folder.fails("attach compare --test test.mrg", 2, "--train");
    folder.fails("attach compare --train one.mrg", 1, "too few");
    folder.fails("attach compare --train train.mrg --test lone.mrg", 1, "two or more words");
    folder.fails("attach compare --train train.mrg --test foreign.mrg", 1, "the same labels");
    folder.fails("attach compare --train untagged.mrg", 1, "untagged.mrg:2:1");
}
