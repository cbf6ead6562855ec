//! No result depends on the batch, the threads or, in a causal model, on later words.

use treewise_testing::on_threads;
use treewise_transformer::{Passage, Precision};

use crate::agreement::{BOTH_WAYS, CAUSAL, language_model, transformer};

const TEXT: &str = "The horse did n't race , `` Zoë '' said . It paid 12 € at the café past the barn , and fell . \
                    Nobody in the barn knew why the horse had raced past it at all , or so they said .";

fn words() -> Vec<&'static str> {
    TEXT.split(' ').collect()
}

#[test]
fn a_sentence_has_the_same_states_in_any_batch() {
    let words = words();
    let sentences = [&words[..1], &words[..0], &words[3..20], &words[..], &words[5..7]].repeat(4);
    for architecture in BOTH_WAYS.iter().chain(&CAUSAL) {
        for &precision in Precision::ALL {
            let model = transformer(architecture, precision);
            let alone = on_threads(1, || {
                Vec::from_iter(sentences.iter().flat_map(|words| model.states(&[words], &[2]).unwrap()))
            });
            assert_eq!(
                on_threads(3, || model.states(&sentences, &[2]).unwrap()),
                alone,
                "{architecture} in {precision}"
            );
        }
    }
}

#[test]
fn only_a_causal_model_gives_a_prefix_the_same_states_whatever_follows() {
    let words = words();
    for architecture in BOTH_WAYS.iter().chain(&CAUSAL) {
        let model = transformer(architecture, Precision::Int8);
        let whole = model.states(&[&words], &[2]).unwrap();
        let stays =
            (1..words.len()).all(|count| whole.starts_with(&model.states(&[&words[..count]], &[2]).unwrap()));
        assert_eq!((stays, model.is_causal()), (CAUSAL.contains(architecture), stays), "{architecture}");
    }
}

#[test]
fn reading_word_by_word_from_the_cache_is_reading_the_whole() {
    let words = words();
    for architecture in CAUSAL {
        let model = language_model(architecture, Precision::Full);
        let whole = model.reader().read(&[Passage { words: &words, continues: false }]).unwrap().concat();
        let mut reader = model.reader();
        for size in [1, 4] {
            let passages = Vec::from_iter(
                words
                    .chunks(size)
                    .enumerate()
                    .map(|(number, words)| Passage { words, continues: number > 0 }),
            );
            for at_once in [1, 3] {
                let found =
                    passages.chunks(at_once).flat_map(|passages| reader.read(passages).unwrap().concat());
                assert_eq!(Vec::from_iter(found), whole, "{architecture}");
            }
        }
        let afresh = reader.read(&[
            Passage { words: &[], continues: false },
            Passage { words: &words[..3], continues: true },
        ]);
        assert_eq!(afresh.unwrap().concat(), whole[..3]);
    }
}
