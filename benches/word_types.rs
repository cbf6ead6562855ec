//! Rewrites lines of tokens as the items of a parser's vocabulary, for `perplexity.py`.

use std::path::PathBuf;

use treewise_core::format::Stimuli;
use treewise_parse::incremental::{Parser, TextSettings};

#[derive(clap::Parser)]
struct Arguments {
    sentences: PathBuf,
    /// A parser [default: the built-in one]
    model: Option<PathBuf>,
}

fn main() -> treewise_core::Result<()> {
    let arguments: Arguments = clap::Parser::parse();
    let parser = arguments.model.as_deref().map_or_else(Parser::english, Parser::load)?;
    let mut settings = TextSettings::default();
    settings.tokenized = true;
    for tokens in parser.tokenize(&Stimuli::read_lines(&[arguments.sentences])?, settings) {
        println!("{}", tokens.iter().map(|token| parser.word_type(token)).collect::<Vec<_>>().join(" "));
    }
    Ok(())
}
