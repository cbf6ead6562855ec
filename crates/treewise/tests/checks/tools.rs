//! The files and options of EVALB and SVM-Light-TK.

use std::sync::LazyLock;

use treewise_core::Progress;
use treewise_core::evalb::{Evaluation, Parameters, SentenceFile};
use treewise_core::example::Example;
use treewise_core::score::{SentenceScore, SentenceStatus};
use treewise_learn::svm_light::{Model, Options, read_examples};

use super::{accepted, assert_fault_inside, assert_finite, file_of, sections};

pub(super) fn evalb(text: &str) {
    let [settings, gold, test] = sections(text);
    let mut parameters = Parameters::default();
    let warnings = accepted(parameters.apply_file(file_of(settings).path()), settings);
    warnings.iter().flatten().for_each(|warning| assert_fault_inside(warning, settings));

    let evaluate = |parameters: &Parameters, test: &str| {
        let files = [("gold", gold), ("test", test)].map(|(name, text)| SentenceFile::from_text(name, text));
        let evaluation = Evaluation::new(parameters, &files[0], &files[1]);
        for fault in evaluation.faults.iter().chain(&evaluation.stopped) {
            assert_fault_inside(fault, if &*fault.place.source == "gold" { gold } else { test });
        }
        assert!(!evaluation.to_string().is_empty());
        assert!(evaluation.differences().chain(evaluation.warnings()).all(|text| !text.is_empty()));
        let all = &evaluation.all;
        assert_eq!(all.sentences, all.valid + all.errors + all.skipped);
        assert!(all.matched <= all.gold_brackets.min(all.test_brackets) && all.correct_tags <= all.words);
        assert!((0.0..=100.0).contains(&all.mean_sentence_f1) && all.f1_with_failures <= all.f1 + 1e-9);
        assert!(evaluation.short.sentences <= all.sentences);
        evaluation
    };
    let mut lenient = parameters.clone();
    (lenient.rules.gold_punctuation, lenient.rules.nontrivial_spans) = (true, test.len() % 2 == 0);
    let [plain, by_gold] = [&parameters, &lenient].map(|parameters| evaluate(parameters, test).sentences);
    let is_valid = |score: &SentenceScore| score.status == SentenceStatus::Valid;
    assert!(plain.iter().zip(&by_gold).all(|(plain, by_gold)| is_valid(by_gold) || !is_valid(plain)));
    let with_itself = evaluate(&parameters, gold).all;
    assert_eq!((with_itself.crossing, with_itself.correct_tags), (0, with_itself.words));
}

static EXAMPLES: LazyLock<Vec<Example>> = LazyLock::new(|| {
    let text = "1 |BT| (S (N a) (V b)) |BT| (N a) |ET| 1:1 2:-2 |BV| 1:3 |EV|\n\
                -1 |BT| (S (N c)) |BT| (V b) |ET| 2:0.5 |BV| 3:1 |EV|\n";
    read_examples(file_of(text).path()).unwrap()
});

/// The input is a model file. Each of its lines is also tried as a flag with its value.
pub(super) fn svm_light(text: &str) {
    let mut options = Options::default();
    for mut line in text.lines().map(str::chars) {
        let Some(flag) = line.next() else { continue };
        if let Err(refusal) = options.set(flag, line.as_str().trim()) {
            assert!(refusal.to_string().contains(&format!("-{flag}")), "{refusal}");
        }
    }
    options.warnings(&EXAMPLES, true);

    let file = file_of(text);
    accepted(read_examples(file.path()), text);
    let Some(model) = accepted(Model::load(file.path()), text) else { return };
    let Ok(scores) = model.scores(&EXAMPLES, &Progress::new()) else { return };
    assert_finite(scores.iter().copied());
    model.save(file.path()).unwrap();
    let again = Model::load(file.path()).unwrap().scores(&EXAMPLES, &Progress::new()).unwrap();
    let is_close = |(one, other): (&f64, &f64)| (one - other).abs() <= 1e-9 * one.abs().max(1.0);
    assert!(scores.iter().zip(&again).all(is_close), "{scores:?} became {again:?}");
}
