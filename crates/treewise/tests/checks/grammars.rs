//! Grammar notation.

use treewise_core::format::Sentence;
use treewise_grammar::{Grammar, Parser, RuleScores, Symbol};

use super::{accepted, assert_finite, assert_reads_back};

pub(super) fn grammars(text: &str) {
    let Some(grammar) = accepted(text.parse::<Grammar>(), text) else { return };
    assert_eq!(grammar.to_string().parse::<Grammar>().unwrap(), grammar);
    assert!(grammar.rules().iter().all(|rule| (0.0..=1.0).contains(&rule.probability)));

    let terminal = |symbol: &Symbol| if let Symbol::Terminal(word) = symbol { Some(*word) } else { None };
    let words: Vec<_> = grammar.rules().iter().flat_map(|rule| &rule.right).filter_map(terminal).collect();
    let (parser, scores) = (Parser::new(grammar), RuleScores::default());
    for length in 0..=words.len().min(3) {
        let sentence = Sentence::tagged(words[..length].iter().map(|&word| (word, word)));
        match parser.viterbi(&sentence, &scores) {
            Ok(best) => {
                assert_reads_back(&best.tree);
                let logs = best.rules.iter().map(|&rule| parser.grammar().rules()[rule].probability.ln());
                assert!((logs.sum::<f64>() - best.log_probability).abs() < 1e-6);
                if let Ok(total) = parser.log_probability(&sentence, &scores) {
                    assert_finite([total]);
                    assert!(total > best.log_probability - 1e-3, "{total} is below {best:?}");
                }
            }
            Err(unparsed) => assert_reads_back(&unparsed.tree),
        }
    }
}
