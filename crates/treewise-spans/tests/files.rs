//! A saved model opens with its own encoder, and with no other.

use std::sync::Arc;

use treewise_core::{Progress, Result};
use treewise_encoder::{Encoder, Opening, Shape};
use treewise_spans::SpanParser;
use treewise_testing::tiny_checkpoint;

use crate::learning::{encoder, settings, trees};

/// Gives a word's length, times a factor, and then 1.
struct Length(f32);

impl Encoder for Length {
    fn shape(&self) -> Shape {
        Shape { layers: 1, width: 2 }
    }

    fn is_causal(&self) -> bool {
        true
    }

    fn encode(&self, sentences: &[&[&str]]) -> Result<Vec<f32>> {
        Ok(sentences
            .concat()
            .iter()
            .filter(|&&word| word != "lost")
            .flat_map(|word| [self.0 * word.len() as f32, 1.0])
            .collect())
    }
}

fn reopened(encoder: Arc<dyn Encoder>, choose: impl FnOnce(&mut Opening)) -> Result<SpanParser> {
    let (folder, mut opening, progress) = (tempfile::tempdir().unwrap(), Opening::default(), Progress::new());
    let (parser, _) = SpanParser::fit(encoder, &settings(1), &trees(), &progress)?;
    parser.save(folder.path().join("model"))?;
    choose(&mut opening);
    let loaded = SpanParser::load(folder.path().join("model"), &opening, &progress)?;
    assert_eq!(loaded.k_best(&["The", "barn"], 5)?, parser.k_best(&["The", "barn"], 5)?);
    Ok(loaded)
}

#[test]
fn a_pretrained_encoder_is_known_by_its_checksum() {
    reopened(encoder("bert"), |_| {}).unwrap();
    reopened(encoder("bert"), |opening| opening.name = Some(tiny_checkpoint("gpt2/../bert"))).unwrap();
    let other = reopened(encoder("bert"), |opening| opening.name = Some(tiny_checkpoint("roberta")));
    assert!(other.unwrap_err().to_string().contains("refuses other weights"));
}

#[test]
fn an_encoder_of_the_users_own_is_known_by_its_vectors() {
    let given = |factor: f32| {
        reopened(Arc::new(Length(1.0)), |opening| opening.encoder = Some(Arc::new(Length(factor))))
    };
    assert!(given(1.5).unwrap_err().to_string().contains("refuses other weights"));
    assert!(
        reopened(Arc::new(Length(1.0)), |_| {}).unwrap_err().to_string().contains("give that as its encoder")
    );
    let short = given(1.0).unwrap().k_best(&["lost", "words"], 1).unwrap_err();
    assert_eq!(short.to_string(), "the encoder gave 2 numbers for 2 words of 2 each");
    assert!(reopened(Arc::new(Length(f32::NAN)), |_| {}).unwrap_err().to_string().contains("NaN"));
}
