//! Signs that text is not laid out as its settings say.

use treewise_core::format::{Stimuli, tokens_in};

use super::TextSettings;

const STOPS: [char; 3] = ['.', '?', '!'];

impl TextSettings {
    /// Where `stimuli` may be read otherwise than they are meant.
    pub fn warnings(&self, stimuli: &Stimuli) -> Vec<String> {
        let repeat = stimuli.first_repeat().map(|start| {
            format!(
                "an item repeats its rows, as in {start:?}; if these are two readers', also group by the \
                 column that tells them apart"
            )
        });
        let stop = self.tokenized.then(|| attached_stop(stimuli)).flatten().map(|token| {
            format!(
                "the text is taken as tokenised, so {token:?} is one word; put a space before its last mark"
            )
        });
        repeat.into_iter().chain(stop).collect()
    }
}

/// A last word with its full stop, in a text where no stop stands alone.
fn attached_stop(stimuli: &Stimuli) -> Option<&str> {
    let rows = || stimuli.rows.iter().map(|row| tokens_in(&row.text));
    let has_stop =
        |token: &&str| token.strip_suffix(STOPS).is_some_and(|word| word.ends_with(char::is_lowercase));
    let is_stop = |token: &str| token.trim_matches(STOPS).is_empty();
    rows().filter_map(Iterator::last).find(has_stop).filter(|_| !rows().flatten().any(is_stop))
}
