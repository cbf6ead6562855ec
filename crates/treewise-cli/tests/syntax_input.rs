//! What the commands that learn syntax take for words, and which trees they refuse.

use crate::common::Folder;

const LEARNERS: [&str; 5] = [
    "grammar induce",
    "parser train -o m --train",
    "attach train -o m --train",
    "kde train -o m --train",
    "rerank train -o m --train",
];

#[test]
fn trees_without_tags_serve_kernels_but_not_syntax() {
    let folder = Folder::new();
    for (text, cause) in [
        ("( Root (span 1 2)\n  ( Nucleus (leaf 1) (rel2par span) (text _!It rains a lot_!) ) )", "RST"),
        ("(<T S 0 2> (<L NP PRP PRP It NP>) (<L VP VBZ VBZ rains VP>) )", "CCG"),
        ("(w / want-01 :ARG0 (b / boy))", "AMR"),
        ("(SYNT##root(POS##VB(LEX##go::v)))", "KeLP"),
        ("(S (NP the dog) (VP barks))", "2 of the 3 words"),
    ] {
        folder.write("f", text);
        for learner in LEARNERS {
            folder.fails(&format!("{learner} f"), 1, cause);
            assert_eq!(folder.run(&format!("{learner} f --skip-bad")).status, Some(1), "{learner}: {text}");
        }
        folder.succeeds("gram f");
    }
    assert!(folder.succeeds("grammar induce f --cleaning none --rare 0").out.contains("dog"));
}

#[test]
fn conllu_teaches_its_forms() {
    let folder = Folder::new();
    let sentence =
        "1\tOwls\towl\tNOUN\tNNS\t_\t2\tnsubj:pass\t_\t_\n2\thooted\thoot\tVERB\tVBD\t_\t0\troot\t_\t_\n\n";
    folder.write("a.conllu", sentence.repeat(5));
    folder.write("a.txt", "Owls hooted\n");
    let tree = "(root (nsubj:pass (NNS Owls)) (VBD hooted))";
    for (form, line) in
        [("--to words --view lct", "Owls hooted"), ("--to tags", "NNS VBD"), ("--clean", tree)]
    {
        assert_eq!(
            folder.succeeds(&format!("trees convert a.conllu {form}")).out,
            format!("{line}\n").repeat(5)
        );
    }
    folder.succeeds("grammar induce a.conllu -o g.pcfg");
    assert!(folder.succeeds("grammar parse g.pcfg a.txt").out.contains(tree));
    folder.succeeds("parser train --train a.conllu --epochs 1 -o m");
    assert!(folder.succeeds("parse a.txt --model m").out.contains(tree));
}

#[test]
fn a_word_with_a_space_is_known_again_in_a_line_of_tokens() {
    let folder = Folder::new();
    folder.write("a.mrg", "(S (NP (NN (rumah sakit))) (VP (VB (tutup))))\n".repeat(5));
    folder.succeeds("trees convert a.mrg --to words -o a.txt");
    assert_eq!(folder.text("a.txt"), "rumah\u{a0}sakit tutup\n".repeat(5));
    folder.succeeds("parser train --train a.mrg --epochs 1 -o m");
    let table = folder.succeeds("surprisal a.txt --tokenized --model m").out;
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split('\t').collect()).collect();
    let unknown = rows[0].iter().position(|&name| name == "unknown").unwrap();
    assert_eq!(Vec::from_iter(rows[1..].iter().map(|row| row[unknown])), ["0"; 10]);
}
