//! Rerankers on lists in which the parser's favourite is wrong in a way that the words give away.

use treewise_core::Progress;
use treewise_core::format::{KBestLists, OnMalformed, ScoredTree, Treebank};
use treewise_core::tree::Tree;
use treewise_parse::incremental::TrainingTrees;
use treewise_parse::rerank::{CrossValidation, Learner, Reranker, Settings};

const LEARNERS: [Learner; 2] = [Learner::Perceptron, Learner::Recursive];

/// "of" belongs to the noun and "into" to the verb, but the parser always prefers the verb. It is
/// right to dislike the third parse.
fn attachments(numbers: std::ops::Range<usize>, scale: f64) -> (KBestLists, Vec<Tree>) {
    let sentence = |number: usize| {
        let (noun, is_low) = (["cups", "bags", "pots"][number % 3], number % 5 < 2);
        let phrase = format!("(PP (IN {}) (NP (NN thing{number})))", if is_low { "of" } else { "into" });
        let parse = |object: String, score: f64| {
            let tree = format!("(TOP (S (NP (PRP We)) (VP (VBD put) {object}) (. .)))");
            ScoredTree::new(tree.parse().unwrap(), scale * score)
        };
        let list = vec![
            parse(format!("(NP (NNS {noun})) {phrase}"), -30.0),
            parse(format!("(NP (NP (NNS {noun})) {phrase})"), -31.0),
            parse(format!("(ADJP (JJ {noun}) {phrase})"), -35.0),
        ];
        let gold = list[usize::from(is_low)].tree.clone();
        (list, gold)
    };
    let (lists, gold): (Vec<_>, _) = numbers.map(sentence).unzip();
    (lists.into(), gold)
}

fn settings(learner: Learner) -> Settings {
    let mut settings = Settings::default();
    (settings.learner, settings.voters) = (learner, 2);
    settings
}

fn trained(learner: Learner, scale: f64) -> Reranker {
    let (lists, gold) = attachments(0..200, scale);
    settings(learner).fit(&lists, &gold, &Progress::new()).unwrap().0
}

#[test]
fn both_learners_mend_the_attachments_at_any_scale_of_scores() {
    for (learner, scale) in LEARNERS.into_iter().flat_map(|learner| [(learner, 1.0), (learner, 1000.0)]) {
        let (lists, gold) = attachments(200..250, scale);
        let found = trained(learner, scale).evaluate(&lists, &gold, 0, &Progress::new()).unwrap();
        // The first parses have 6 brackets each, all right, and 20 of them miss a seventh.
        assert_eq!((found.base.matched, found.base.gold_brackets, found.base.test_brackets), (300, 320, 300));
        assert_eq!((found.reranked.f1, found.oracle.f1, found.changed), (100.0, 100.0, 20), "{learner:?}");
        assert!(found.bootstrap.difference > 3.0 && found.bootstrap.p_value < 0.01);
    }
}

#[test]
fn training_counts_a_sentence_without_a_parse_as_evaluation_does() {
    let (mut lists, gold) = attachments(0..20, 1.0);
    lists.lists[3].clear();
    let (reranker, training) = settings(Learner::Perceptron).fit(&lists, &gold, &Progress::new()).unwrap();
    let found = reranker.evaluate(&lists, &gold, 0, &Progress::new()).unwrap();
    assert_eq!((training.base_f1, training.oracle_f1), (found.base.f1, found.oracle.f1));
    assert!(training.oracle_f1 < 98.0);
}

#[test]
fn a_parse_is_judged_apart_from_its_rivals_and_its_root() {
    let list = attachments(7..8, 1.0).0.lists.remove(0);
    let renamed = |parse: &ScoredTree| {
        ScoredTree::new(parse.tree.to_string().replace("TOP", "S1").parse().unwrap(), parse.score + 9.0)
    };
    for learner in LEARNERS {
        let reranker = trained(learner, 1.0);
        let all = reranker.scores(&list).unwrap();
        let pair = reranker.scores(&[renamed(&list[1]), renamed(&list[0])]).unwrap();
        assert!((all[0] - all[1] - (pair[1] - pair[0])).abs() < 1e-4, "{all:?} {pair:?}");
    }
}

#[test]
fn the_base_score_decides_between_equal_trees() {
    let tree = attachments(0..1, 1.0).1.remove(0);
    let list = [f64::NEG_INFINITY, -7.0, -3.0].map(|score| ScoredTree::new(tree.clone(), score));
    let reranker = trained(Learner::Perceptron, 1.0);
    assert!(reranker.scores(&list).unwrap().iter().all(|score| score.is_finite()));
    let order: Vec<f64> = reranker.rerank(list.into()).unwrap().iter().map(|parse| parse.score).collect();
    assert_eq!(order, [-3.0, -7.0, f64::NEG_INFINITY]);
    assert!(reranker.rerank(Vec::new()).unwrap().is_empty());
}

#[test]
fn a_very_deep_parse_gets_a_score() {
    let deep = |label: &str| {
        let tree = format!("{}(NN tea){}", format!("({label} (DT a) ").repeat(10_000), ")".repeat(10_000));
        ScoredTree::new(tree.parse().unwrap(), -1.0)
    };
    let scores = trained(Learner::Perceptron, 1.0).scores(&[deep("NP"), deep("ADJP")]).unwrap();
    assert!(scores[0] > scores[1]);
}

#[test]
fn a_model_comes_back_whole_and_does_not_depend_on_threads() {
    let list = attachments(300..301, 1.0).0.lists.remove(0);
    for learner in LEARNERS {
        let saved = |threads: usize| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let (reranker, file) =
                (pool.install(|| trained(learner, 1.0)), tempfile::NamedTempFile::new().unwrap());
            reranker.save(file.path()).unwrap();
            assert_eq!(
                Reranker::load(file.path()).unwrap().scores(&list).unwrap(),
                reranker.scores(&list).unwrap()
            );
            std::fs::read(file.path()).unwrap()
        };
        assert!(saved(1) == saved(3));
    }
}

/// Never regenerate these: they stand for the files that users hold.
#[test]
fn kept_models_still_give_their_scores() {
    let folder = treewise_testing::kept_models();
    let lists = KBestLists::read(folder.join("rerank-lists.tsv"), OnMalformed::Stop).unwrap().lists;
    for name in ["rerank-1-perceptron", "rerank-1-recursive"] {
        let reranker = Reranker::load(folder.join(format!("{name}.model"))).unwrap();
        let found: Vec<f64> = lists.iter().flat_map(|list| reranker.scores(list).unwrap()).collect();
        let expected: Vec<f64> =
            serde_json::from_slice(&std::fs::read(folder.join(format!("{name}.json"))).unwrap()).unwrap();
        assert_eq!(found.len(), expected.len());
        assert!(
            found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-3),
            "{name}"
        );
    }
}

#[test]
fn a_word_agrees_with_itself_after_passing_through_text() {
    let tree = |name: &str, place: &str| -> Tree {
        format!("(TOP (S (NP (NN {name})) (VP (VBD left) (NP (NNP {place})))))").parse().unwrap()
    };
    let lists = vec![vec![ScoredTree::new(tree("Bmp7", "New\u{a0}York"), -1.0)]].into();
    let reranker = trained(Learner::Perceptron, 1.0);
    let evaluate = |gold: Tree| reranker.evaluate(&lists, &[gold], 0, &Progress::new());
    assert!(evaluate(tree("Bmp7\u{2009}", r"New\u{20}York")).is_ok());
    assert!(evaluate(tree("Bmp4\u{2009}", r"New\u{20}York")).is_err());
}

#[test]
fn lists_and_trees_must_be_of_the_same_sentences() {
    let (lists, gold) = attachments(0..4, 1.0);
    let refusal = |lists: &KBestLists, gold: &[Tree]| {
        Settings::default().fit(lists, gold, &Progress::new()).err().unwrap().to_string()
    };
    assert_eq!(
        refusal(&lists, &gold[1..]),
        "sentence 1: word 3 is \"cups\" in the parses, but \"bags\" in the gold tree"
    );
    assert!(refusal(&lists, &gold[..3]).starts_with("sentence 4: it has no gold tree"));
    assert!(refusal(&attachments(0..3, 1.0).0, &gold).starts_with("there is no list for sentence 4"));
    let lone: Vec<_> = lists.lists.iter().map(|list| list[..1].to_vec()).collect();
    assert!(refusal(&lone.into(), &gold).starts_with("there is nothing to learn"));
}

#[test]
fn every_sentence_counts() {
    let gold: Tree =
        "( (S (NP-SBJ (-NONE- *) (NN a\\/b) (POS ')) (VP (VB go) (-RRB- -RRB-))) )".parse().unwrap();
    // It has other spellings, and takes the possessive for a quote, which Collins's rules would delete.
    let parse = "(S1 (S (NP (NN a/b) ('' ')) (VP (VB go) (-RRB- \\)))))".parse().unwrap();
    let lists = vec![vec![ScoredTree::new(parse, -1.0)], Vec::new()].into();
    let reranker = trained(Learner::Perceptron, 1.0);
    let found = reranker.evaluate(&lists, &[gold.clone(), gold], 0, &Progress::new()).unwrap();
    assert_eq!((found.base.precision, found.base.recall, found.choices), (100.0, 50.0, vec![Some(0), None]));
}

#[test]
fn each_list_comes_from_a_parser_that_has_not_seen_its_sentence() {
    let (trees, _) = TrainingTrees::new(&Treebank::sample().unwrap(), OnMalformed::Stop).unwrap();
    let (trees, progress) = (trees.select(|index| index < 25), Progress::new());
    let mut validation = CrossValidation::default();
    (validation.folds, validation.k_best) = (3, 4);
    (validation.parser.epochs, validation.parser.hidden) = (1, 32);
    let lists = validation.lists(&trees, &progress).unwrap().lists;
    assert_eq!(lists.len(), 25);
    let parser = validation.parser.fit(&trees.select(|index| !(8..16).contains(&index)), &progress).unwrap();
    for (list, tree) in lists.iter().zip(trees.trees()).take(16).skip(8) {
        let words: Vec<&str> = tree.leaves().map(|word| word.as_str()).collect();
        let expected: Vec<ScoredTree> =
            parser.k_best(&words, 4, validation.beam).into_iter().map(Into::into).collect();
        assert_eq!(*list, expected);
    }
}
