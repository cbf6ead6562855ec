//! The files of word vectors that a kernel expression names.

use std::ops::Range;
use std::path::Path;

use indexmap::{IndexMap, IndexSet};

use super::syntax::parse;
use super::term::quoted;

/// Each path once, in the order of the expression.
pub fn vector_files(expression: &str) -> Vec<String> {
    IndexSet::<String>::from_iter(mentions(expression).into_iter().map(|(path, _)| path))
        .into_iter()
        .collect()
}

/// The expression with each file's name in place of its path, which a shared model would give away. Two
/// files of one name stay apart, as `w.vec` and `2-w.vec`.
pub fn without_folders(expression: &str) -> String {
    let (mut names, mut text, mut done) = (IndexMap::<String, String>::new(), String::new(), 0);
    for (path, span) in mentions(expression) {
        let mut name = Path::new(&path).file_name().unwrap_or_default().to_string_lossy().into_owned();
        while names.values().any(|taken| *taken == name) {
            name = format!("{}-{name}", names.len() + 1);
        }
        text += &expression[done..span.start];
        text += &quoted(names.entry(path).or_insert(name));
        done = span.end;
    }
    text + &expression[done..]
}

fn mentions(expression: &str) -> Vec<(String, Range<usize>)> {
    let mut found = Vec::new();
    // What is malformed is refused where the kernel is built.
    let _ = parse(expression, |call| {
        let arguments = call.arguments.into_iter().zip(call.spans);
        found.extend(
            arguments.filter(|((name, _), _)| name == "vectors").map(|((_, path), span)| (path, span)),
        );
        Ok(Vec::new())
    });
    found
}
