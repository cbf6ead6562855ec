//! `treewise grammar` and `treewise kde`

use crate::common::{Folder, number};

const GRAMMAR: &str = "S -> S 'and' S [0.2] | 'this' [0.5] | 'that' [0.3]\n";

fn folder() -> Folder {
    let folder = Folder::with_splits();
    folder.write("g.pcfg", GRAMMAR);
    folder.write("s.txt", "this and that and this\n\nthis or that\nthat");
    folder
}

#[test]
fn every_line_gets_its_line_of_output() {
    let folder = folder();
    let ended = folder.succeeds("grammar parse g.pcfg s.txt");
    assert_eq!(
        ended.out,
        "(S (S this) and (S (S that) and (S this)))\n\n(S (X this) (X or) (X that))\n(S that)\n"
    );
    assert!(ended.err.contains("s.txt:3:1: no parse: the word \"or\", at position 2"), "{}", ended.err);
    let logs = folder.succeeds("grammar parse g.pcfg s.txt --decode probability").out;
    let logs: Vec<_> = logs.lines().collect();
    assert!((logs[0].parse::<f64>().unwrap().exp() - 2.0 * 0.003).abs() < 1e-12);
    assert_eq!(logs[1..3], ["", "-inf"]);
    let table = folder.succeeds("grammar parse g.pcfg s.txt --k-best 5").out;
    assert_eq!(
        table.lines().map(|line| &line[..3]).collect::<Vec<_>>(),
        ["sen", "1\t1", "1\t2", "2\t1", "3\t1", "4\t1"]
    );
    let figures = folder.json("grammar parse g.pcfg s.txt --decode brackets");
    assert_eq!((number(&figures["parsed"]), number(&figures["unparsed"])), (2.0, 1.0));
    assert_eq!(figures["by_sentence"][3]["parses"][0]["tree"], "(S that)");
}

#[test]
fn a_treebank_grammar_parses_words_tags_and_trees() {
    let folder = folder();
    folder.succeeds(
        "grammar induce train.mrg --terminals tags --parent-annotation --horizontal-markov 1 -o t.pcfg",
    );
    folder.write("tagged.txt", "It/PRP 1/2/VBZ ./.\n");
    let tagged = folder.succeeds("grammar parse t.pcfg tagged.txt --input tagged").out;
    assert_eq!(tagged, "(TOP (S (NP (PRP It)) (VP (VBZ 1/2)) (. .)))\n");
    folder.fails(
        "grammar parse t.pcfg tagged.txt",
        1,
        "tagged.txt:1:1: this looks like word/TAG; --input tagged",
    );
    folder.fails(
        "grammar parse t.pcfg s.txt --input tagged",
        1,
        "s.txt:1:1: the token \"this\" is not of the form",
    );
    folder.fails("grammar parse g.pcfg tagged.txt --input tagged", 2, "would ignore the tags");

    folder.succeeds("grammar induce train.mrg -o w.pcfg");
    let [serial, parallel] = [1, 3].map(|threads| {
        folder.succeeds(&format!("grammar parse w.pcfg test.mrg --input trees --threads {threads}")).out
    });
    assert_eq!(serial, parallel);
    folder.write("parsed.mrg", serial);
    let words = |file: &str| folder.succeeds(&format!("trees convert {file} --to words")).out;
    assert_eq!(words("parsed.mrg"), words("test.mrg"));
}

#[test]
fn markup_is_never_parsed_as_words() {
    let folder = folder();
    for name in ["t.mrg", "t.txt"] {
        folder.write(name, "(S (A this))\n(S (A that))\n");
    }
    for line in ["t.mrg", "t.txt --input trees", "t.txt --format brackets"] {
        assert_eq!(folder.succeeds(&format!("grammar parse g.pcfg {line}")).out, "(S this)\n(S that)\n");
    }
    folder.write("items.csv", "item,sentence\n1,this\n");
    for name in ["t.txt", "items.csv"] {
        folder.fails(
            &format!("grammar parse g.pcfg {name}"),
            1,
            "--input words takes each token as it stands",
        );
        assert_eq!(
            folder.succeeds(&format!("grammar parse g.pcfg {name} --input words")).out.lines().count(),
            2
        );
    }
    // A grammar's own sentences may look like anything.
    for rules in ["S -> '(' 'NP' '(' 'N' 'dog' ')' ')'", "S -> 'a/b' 'c/d'"] {
        folder.write("own.cfg", rules);
        folder.succeeds("grammar sample own.cfg --to words -o own.txt");
        assert_eq!(folder.succeeds("grammar parse own.cfg own.txt").err, "");
    }
}

#[test]
fn sampled_sentences_reestimate_their_grammar() {
    let folder = folder();
    folder.succeeds("grammar sample g.pcfg -n 2000 --to words -o sample.txt");
    folder.write("even.cfg", "S -> S 'and' S | 'this' | 'that'");
    let figures = folder.json("grammar reestimate even.cfg sample.txt -o found.pcfg");
    assert!(number(&figures["log_likelihoods"][1]) > number(&figures["log_likelihoods"][0]));
    let found: treewise_grammar::Grammar = folder.text("found.pcfg").parse().unwrap();
    found
        .rules()
        .iter()
        .zip([0.2, 0.5, 0.3])
        .for_each(|(rule, expected)| assert!((rule.probability - expected).abs() < 0.03));
}

#[test]
fn mistakes_are_named() {
    let folder = folder();
    folder.write("bad.pcfg", "S -> S [1.0]\nS -> NP [0]\n");
    folder.fails("grammar parse bad.pcfg s.txt", 1, "bad.pcfg:2:1: in the rule S -> NP [0], NP is undefined");
    folder.write("endless.pcfg", "S -> S S [0.8] | 'a' [0.2]");
    folder.fails("grammar sample endless.pcfg", 1, "because of the rule S -> S S [0.8]");
    folder.fails("grammar reestimate endless.pcfg s.txt", 1, "parses none of the sentences");
    folder.fails("grammar parse g.pcfg s.txt -o g.pcfg", 1, "would be overwritten");
    folder.fails("kde train train.mrg -o m --estimator anchored --kernel sst", 2, "takes no kernel");
    folder.fails("kde train train.mrg -o m --penalty 0", 2, "penalty must be above 0");
    folder.fails("kde train train.mrg -o m --strings --floor 1", 2, "cannot be used with");
    folder.fails("kde train train.mrg -o m --k-best 3 --pre-image viterbi", 2, "--k-best is for");
    folder.fails("kde compare --cleaning full", 2, "needs --train");
    folder.fails("kde compare --rename q=x", 2, "names q, which the grammar lacks");
    folder.fails("kde parse g.pcfg s.txt", 1, "not a treewise model");
}

#[test]
fn the_papers_table_does_not_depend_on_the_threads() {
    let folder = Folder::new();
    let [serial, parallel] = [1, 3]
        .map(|threads| folder.json(&format!("kde compare --count 120 --max-words 30 --threads {threads}")));
    assert_eq!(serial["contrasts"], parallel["contrasts"]);
    let runs = serial["runs"].as_array().unwrap();
    let names: Vec<_> =
        runs.iter().map(|run| format!("{} {}", run["filter"], run["model"]).replace('"', "")).collect();
    assert_eq!(
        names.join(","),
        "natural scfg,natural kde,natural anchored,unique scfg,unique kde,unique anchored"
    );
    for key in ["f1", "exact", "f1_short", "exact_short"] {
        assert!(number(&runs[2][key]) > number(&runs[0][key]), "{key}");
    }
    let table = folder.succeeds("kde compare --count 40 --filter natural").out;
    assert!(table.contains("natural: anchored over kde") && !table.contains("unique"), "{table}");
}

#[test]
fn a_treebank_is_compared_on_its_short_sentences() {
    let folder = folder();
    let figures = folder.json("kde compare --train train.mrg --dev dev.mrg --test test.mrg --max-words 12");
    let words = folder.succeeds("trees convert test.mrg --to words").out;
    let short = words.lines().filter(|line| line.split(' ').count() <= 12).count();
    assert_eq!(number(&figures["runs"][2]["sentences"]), short as f64);
    let ended = folder.succeeds("kde compare --train train.mrg --models kde --rank 50");
    assert!(
        ended.err.contains("every tenth training tree") && ended.err.contains("at rank 50"),
        "{}",
        ended.err
    );
}

#[test]
fn a_trained_model_parses_and_chooses_among_candidates() {
    let folder = folder();
    assert_eq!(folder.json("kde train train.mrg --dev dev.mrg -o anchored.model")["estimator"], "anchored");
    folder.succeeds("trees convert test.mrg --to words -o words.txt");
    assert_eq!(
        folder.succeeds("kde parse anchored.model words.txt --pre-image brackets").out.lines().count(),
        30
    );
    folder.fails("kde parse anchored.model words.txt --k-best 5", 2, "needs the estimator ridge");

    assert_eq!(
        folder.json("kde train train.mrg --output-kernel sst --penalty 1 -o sst.model")["estimator"],
        "ridge"
    );
    folder.succeeds("grammar induce train.mrg -o w.pcfg");
    folder.succeeds("grammar parse w.pcfg words.txt --k-best 8 -o best.tsv");
    let chosen = folder.succeeds("kde parse sst.model words.txt --candidates best.tsv").out;
    let table = folder.text("best.tsv");
    let rank_of = |tree| table.lines().find(|row| row.ends_with(tree)).unwrap().split('\t').nth(1).unwrap();
    assert!(
        chosen.lines().count() == 30 && chosen.lines().map(rank_of).filter(|rank| *rank != "1").count() > 0
    );
    let ended = folder.succeeds("kde parse sst.model s.txt --candidates best.tsv");
    assert!(ended.out.lines().count() == 4 && ended.err.contains("s.txt:1:1: no candidate has the words"));
}

#[test]
fn strings_are_learnt_from_any_table_of_two_columns() {
    let folder = Folder::new();
    folder.write("in.txt", "cat\n\na,b\n");
    for table in [
        "cat\tcats\ndog\tdogs\na,b\ta,bs\n",
        "\u{feff}Plurals\r\nInput,Output\r\ncat,cats\r\n\r\ndog,dogs\r\n\"a,b\",\"a,bs\"",
        "Nouns, 2024\nid,input,output\n1,cat,cats\n2,dog,dogs\n3,\"a,b\",\"a,bs\"",
        "{\"output\": \"cats\", \"input\": \"cat\"}\n[\"dog\", \"dogs\"]\n{\"x\": \"a,b\", \"y\": \"a,bs\"}",
        "target;source\ncats;cat\ndogs;dog\na,bs;a,b\n",
    ] {
        folder.write("pairs.csv", table);
        assert_eq!(
            number(&folder.json("kde train pairs.csv --strings --penalty 0.01 -o s.model")["examples"]),
            3.0
        );
        assert_eq!(folder.succeeds("kde parse s.model in.txt").out, "cats\n\na,bs\n");
    }
    folder.write("in.txt", "cat\tcats\n");
    folder.fails("kde parse s.model in.txt", 1, "in.txt:1:1: this looks like a table");
    folder.succeeds("kde parse s.model in.txt --format text");
    folder.write("pairs.csv", "a,b\nc,d\ne,f,g\n");
    folder.fails("kde train pairs.csv --strings -o s.model", 1, "pairs.csv:3:1: this row has 3 cells, not 2");
}

#[test]
fn a_skipped_tree_keeps_its_line() {
    let folder = folder();
    folder.write("t.mrg", "(S (A this))\n(S ((A that)))\n(S (A that))\n");
    assert_eq!(
        folder.succeeds("grammar parse g.pcfg t.mrg --input trees --skip-bad").out,
        "(S this)\n\n(S that)\n"
    );
    // Neither the names of the files nor their lines tell the order.
    folder.write("z.mrg", "(S ((A that)))\n");
    let parsed = folder.succeeds("grammar parse g.pcfg z.mrg t.mrg t.mrg --input trees --skip-bad").out;
    assert_eq!(parsed, format!("\n{}", "(S this)\n\n(S that)\n".repeat(2)));
}

#[test]
fn the_anchored_model_parses_whatever_its_grammar_does() {
    let folder = Folder::new();
    folder.write("cycle.mrg", "(S (NP (N c))) (S (NP (N c))) (S (NP (S (V a))) (V b))");
    folder.write("s.txt", "a b");
    folder.succeeds("kde train cycle.mrg -o m --rare 0 --no-parent-annotation");
    assert_eq!(folder.succeeds("kde parse m s.txt").out, "(TOP (S (NP (S (V a))) (V b)))\n");
}
