//! A token as a plain word in lower case, and its capitals. Saved models depend on both.

/// Where a token has capitals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Case {
    /// How many of its letters have a case, up to 2.
    pub(super) letters: u8,
    pub(super) first: bool,
    pub(super) later: bool,
}

impl Case {
    pub(super) const PATTERNS: usize = 4;

    pub(super) fn of(token: &str, folded: &str) -> Self {
        let has_case = |letter: &char| letter.is_lowercase() || letter.is_uppercase();
        let letters = folded.chars().filter(has_case).take(2).count() as u8;
        let mut capitals = token.chars().filter(has_case).map(char::is_uppercase);
        let first = capitals.next() == Some(true) && letters > 0;
        Self { letters, first, later: capitals.any(|capital| capital) && letters > 1 }
    }

    pub(super) fn pattern(self) -> usize {
        usize::from(self.first) + 2 * usize::from(self.later)
    }
}

/// How likely the place of a word makes a capital.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Setting {
    /// No word came before it.
    Opening,
    /// After a colon or a quote, which may open a sentence.
    Either,
    Within,
}

impl Setting {
    /// The setting of the word after this one.
    pub(super) fn after(self, folded: &str) -> Self {
        match folded {
            _ if self == Self::Opening && !folded.chars().any(char::is_alphanumeric) => Self::Opening,
            "\"" | ":" | "." | "?" | "!" => Self::Either,
            _ => Self::Within,
        }
    }
}
