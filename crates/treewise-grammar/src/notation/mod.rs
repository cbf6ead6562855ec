//! Grammars as text: NLTK's notation, the weighted form `12 VP --> V NP`, and which of those or Prolog's a text is in.
//!
//! Beyond what NLTK reads, a text may have what NLTK prints: exponents, nonterminals such as `PRP$`, and
//! Python's escapes. `\t`, `\n` and `\r` are escapes only under NLTK's line `Grammar with … productions`. The
//! weighted form has no bars, quotes or comments after a rule, and a missing weight is 1.

mod lines;
mod read;
mod spelling;

use std::fmt;
use std::str::FromStr;

use indexmap::IndexSet;
pub(crate) use lines::Mistake;
use spelling::{written_name, written_terminal, written_undefined_name};
use treewise_core::format::{ToInput, ending, read_text};
use treewise_core::tree::Label;
use treewise_core::{Error, Result};

use super::{Grammar, Rule, Symbol};

impl Grammar {
    /// Reads a file, or standard input for `-`. The notes are for its user.
    pub fn read(path: impl ToInput) -> Result<(Self, Vec<String>)> {
        let input = path.to_input();
        let text = read_text(&input)?;
        // This crate's own NLTK notation stays that under any name.
        let is_prolog =
            ending(&input.path).is_some_and(|ending| ending == "pl") && !text.content.starts_with("%start ");
        let grammar = read::grammar(&text.content, &text.name, is_prolog)?;
        let note = grammar.note().map(|note| format!("{}: {note}", text.name));
        Ok((grammar, Vec::from_iter(note)))
    }

    /// A grammar of clauses with some nonterminals `renamed`, and so perhaps merged. It prints with the old names.
    #[doc(hidden)]
    pub fn renamed(&self, renamed: &[(Label, Label)]) -> Result<Self> {
        crate::clauses::program(&self.to_string(), renamed).map_err(|(_, cause)| Error::Data(cause))
    }
}

impl FromStr for Grammar {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        read::grammar(text, "<text>", false)
    }
}

/// Text that reads back to the same grammar.
impl fmt::Display for Grammar {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(program) = &self.program {
            return program.write(self, out);
        }
        writeln!(out, "%start {}", written_name(self.start.as_str()))?;
        if self.conventions.reads_tags {
            writeln!(out, "%terminals tags")?;
        }
        for (directive, mark) in [("hide", &self.conventions.hide), ("cut", &self.conventions.cut)] {
            if let Some(mark) = mark {
                writeln!(out, "%{directive} {}", written_name(mark))?;
            }
        }
        let undefined = self.undefined();
        self.rules.iter().try_for_each(|rule| rule.write(out, &undefined).and_then(|()| writeln!(out)))
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(out, &IndexSet::new())
    }
}

impl Rule {
    fn write(&self, out: &mut fmt::Formatter<'_>, undefined: &IndexSet<Label>) -> fmt::Result {
        write!(out, "{} ->", written_name(self.left.as_str()))?;
        for symbol in &self.right {
            match symbol {
                Symbol::Nonterminal(label) if undefined.contains(label) => {
                    write!(out, " {}", written_undefined_name(label.as_str()))?
                }
                Symbol::Nonterminal(label) => write!(out, " {}", written_name(label.as_str()))?,
                Symbol::Terminal(label) => write!(out, " {}", written_terminal(label.as_str()))?,
            }
        }
        // NLTK reads no exponent, but re-estimation leaves probabilities of hundreds of digits.
        if self.probability != 0.0 && self.probability.abs() < 1e-20 {
            write!(out, " [{:e}]", self.probability)
        } else {
            write!(out, " [{}]", self.probability)
        }
    }
}
