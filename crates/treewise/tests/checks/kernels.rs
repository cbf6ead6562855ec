//! A kernel expression, the word vectors that it may use, and word classes.

use std::sync::LazyLock;

use treewise_core::Progress;
use treewise_core::example::Example;
use treewise_core::format::{Columns, Dataset, OnMalformed, WordVectors};
use treewise_learn::kernel::{CompositeKernel, GramMatrix, KernelSettings};
use treewise_parse::attach::WordClasses;

use super::{accepted, assert_finite, file_of, sections};

static EXAMPLES: LazyLock<Vec<Example>> = LazyLock::new(|| {
    let text = "A |<| |BT:t| (S (N a) (V b)) |ET| |,| |BT:t| (N c) |ET| |>| |BV:v| x:1 y:-2 |EV| |BS:s| a b a |ES|\n\
                B |<| |BT:t| (S (N c) (V b)) |ET| |,| |BT:t| (N a) |ET| |>| |BV:v| x:0.5 |EV| |BS:s| b a |ES|";
    Dataset::parse(text, "examples", &Columns::default(), OnMalformed::Stop).unwrap().examples
});

pub(super) fn kernels(text: &str) {
    let [expression, vectors, classes] = sections(text);
    // In a file, a lone carriage return ends a line too.
    let vectors = &vectors.replace('\r', "\n");
    accepted(WordVectors::read(file_of(vectors)), vectors);
    word_classes(classes);
    // The expression would name some file of this machine.
    if expression.to_lowercase().contains("vectors") {
        return;
    }
    let (file, mut settings) = (file_of(vectors), KernelSettings::new(expression));
    settings.word_vectors = Some(file.path().display().to_string());
    let Ok(kernel) = settings.build(&EXAMPLES) else { return };
    settings.check().unwrap();

    // A model file holds its kernel as text, which is read without examples and with the usual defaults.
    let again = KernelSettings::new(kernel.to_string()).build(&[]).unwrap();
    assert_eq!(again.to_string(), kernel.to_string());
    if let (Ok(first), Ok(second)) = (gram(&kernel), gram(&again)) {
        assert_finite(first.iter().copied());
        let size = first.iter().fold(1.0, |size: f64, value| size.max(value.abs()));
        assert!(first.iter().zip(&second).all(|(one, other)| (one - other).abs() <= 1e-6 * size));
    }
}

fn gram(kernel: &CompositeKernel) -> treewise_core::Result<Vec<f64>> {
    GramMatrix::between(kernel, &EXAMPLES, &EXAMPLES)?.to_vec(&Progress::new())
}

fn word_classes(text: &str) {
    let Some(classes) = accepted(WordClasses::parse(text, "input"), text) else { return };
    assert_eq!(serde_json::from_value::<WordClasses>(serde_json::json!(classes)).unwrap(), classes);
    let count = classes.names().len();
    assert!(text.split_whitespace().all(|tag| classes.class_of(tag.into()) < count));
}
