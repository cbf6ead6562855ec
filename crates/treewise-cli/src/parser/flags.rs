//! The parser's settings, which `parser train` and `rerank train` share.

use clap::Args;
use treewise_parse::incremental::ParserSettings;

use crate::values::count_in;

#[derive(Args)]
#[command(next_help_heading = "The parser")]
pub(crate) struct SettingFlags {
    /// Passes over the trees
    #[arg(long, value_name = "N", default_value_t = ParserSettings::default().epochs)]
    #[arg(value_parser = count_in(1..=1_000_000))]
    epochs: usize,
    /// Units of the hidden layer, a multiple of 32
    #[arg(long, value_name = "N", default_value_t = ParserSettings::default().hidden)]
    hidden: usize,
    /// The size of a word's vector, a multiple of 32
    #[arg(long, value_name = "N", default_value_t = ParserSettings::default().embedding)]
    embedding: usize,
    /// The share of the hidden units that each training step leaves out
    #[arg(long, value_name = "X", default_value_t = ParserSettings::default().dropout)]
    dropout: f32,
}

impl SettingFlags {
    pub(crate) fn settings(&self, seed: u64) -> ParserSettings {
        let mut settings = ParserSettings::default();
        (settings.epochs, settings.hidden, settings.embedding) = (self.epochs, self.hidden, self.embedding);
        (settings.dropout, settings.seed) = (self.dropout, seed);
        settings
    }
}
