//! Reading sentences, from lines of tokens, the words of trees or RNA; and lists of words.

use std::collections::BTreeSet;

use super::input::{Format, Text, ToInput, read_each, read_each_text};
use super::locate::Locator;
use super::markup::MarkupCheck;
use super::sentence::{IsTerminal, character};
use super::treebank::trees_of_file;
use super::{Loaded, OnMalformed, Sentence, is_blank, read_text, rna};
use crate::{Fault, Place, Result, choices};

/// The tokens at the start of a file that tell what it holds.
const SAMPLE_TOKENS: usize = 100;

choices! {
    /// What a file of sentences holds.
    pub enum SentenceKind {
        /// A sentence on each line, with spaces between its tokens.
        Words = "words",
        /// The same, with each token as word/TAG.
        Tagged = "tagged",
        /// Trees, whose words and tags are taken after clean-up.
        Trees = "trees",
        /// A sentence on each line, with a token for each character but the blanks.
        Characters = "characters",
        /// FASTA, dot-bracket or Stockholm, with a token for each base.
        Rna = "rna",
    }
}

/// How sentences are read for a grammar.
pub struct SentenceReader<'a> {
    /// Without one, a file that is declared a treebank gives its trees' words, and RNA is recognised. Any other is read as
    /// words, but refused if it looks like something else and its first tokens are not all terminals.
    pub kind: Option<SentenceKind>,
    pub is_terminal: IsTerminal<'a>,
    /// Whether a sentence [knows](Sentence::known) the brackets of its tree, or the pairs of its strand.
    pub keeps_structure: bool,
    pub on_malformed: OnMalformed,
}

type Sentences = Result<Loaded<(Sentence, Place)>>;

impl SentenceReader<'_> {
    /// A blank or malformed line gives an empty sentence, so that later ones keep their numbers.
    pub fn read(&self, paths: &[impl ToInput]) -> Sentences {
        let read = |file: &Text| match self.kind.map_or_else(|| self.kind_of(file), Ok)? {
            SentenceKind::Trees => self.yields_of(file),
            SentenceKind::Rna => self.strands_of(file),
            kind => self.lines_of(file, kind),
        };
        if matches!(self.kind, None | Some(SentenceKind::Trees)) {
            read_each(paths, read)
        } else {
            read_each_text(paths, read)
        }
    }

    fn kind_of(&self, file: &Text) -> Result<SentenceKind> {
        let sample = Vec::from_iter(tokens_in(&file.content).take(SAMPLE_TOKENS));
        let is_tagged =
            sample.len() > 1 && sample.iter().all(|token| sentence_in(token, SentenceKind::Tagged).is_ok());
        let (place, kind, remedy) = match (file.format, MarkupCheck::format_in(file)) {
            (Some(Format::Brackets | Format::Conllu), _) => return Ok(SentenceKind::Trees),
            (Some(Format::Text), _) => return Ok(SentenceKind::Words),
            _ if sample.iter().all(|&token| (self.is_terminal)(token.into())) => {
                return Ok(SentenceKind::Words);
            }
            _ if rna::is_rna(file) => return Ok(SentenceKind::Rna),
            (_, Some((place, _))) => {
                (place, "trees or a table", "--input trees reads the words of its trees")
            }
            _ if is_tagged => (
                Place::new(file.name.clone(), 1),
                "word/TAG",
                "--input tagged reads that, for a grammar of tags",
            ),
            _ => return Ok(SentenceKind::Words),
        };
        let cause =
            format!("this looks like {kind}; {remedy}, and --input words takes each token as it stands");
        Err(Fault::at(place, cause).into())
    }

    fn lines_of(&self, Text { content: text, name, .. }: &Text, kind: SentenceKind) -> Sentences {
        let (mut locator, mut file) = (Locator::new(text, Place::new(name.clone(), 1)), Loaded::new([]));
        for line in text.lines() {
            let place = locator.place_of(line);
            let sentence = sentence_in(line, kind).map_err(|token| {
                locator.fault_at(token, format!("the token {token:?} is not of the form word/TAG"))
            });
            let sentence = self.on_malformed.sift([sentence], &mut file.skipped)?.pop();
            file.items.push((sentence.unwrap_or_default(), place));
        }
        Ok(file)
    }

    fn yields_of(&self, file: &Text) -> Sentences {
        let Loaded { items: trees, skipped, notes } = trees_of_file(file, None, self.on_malformed)?;
        let mut items: Vec<_> = skipped.iter().map(|bad| (Sentence::default(), bad.place.clone())).collect();
        for placed in trees {
            let sentence = match self.keeps_structure {
                true => Sentence::bracketed(&placed, self.is_terminal)?,
                false => placed.syntax(true)?.as_ref().map(Sentence::of_tree).unwrap_or_default(),
            };
            items.push((sentence, placed.place));
        }
        items.sort_by_key(|(_, place)| (place.line, place.column));
        Ok(Loaded { items, skipped, notes })
    }

    fn strands_of(&self, file: &Text) -> Sentences {
        let Loaded { items, skipped, mut notes } = rna::strands_in(file, self.on_malformed)?;
        notes.extend(rna::Strand::note_on_knots(&items).filter(|_| self.keeps_structure));
        let with_place = |strand: rna::Strand| {
            let (place, sentence) = (strand.place.clone(), Sentence::of_strand(strand, self.is_terminal));
            (if self.keeps_structure { sentence.knowing_its_pairs() } else { sentence }, place)
        };
        Ok(Loaded { items: items.into_iter().map(with_place).collect(), skipped, notes })
    }
}

/// The lines of files or folders without the blanks around them, and notes on what was passed over.
pub fn read_lines(paths: &[impl ToInput]) -> Result<(Vec<String>, Vec<String>)> {
    read_each_text(paths, |file| Ok(lines_of(file))).map(|lines| (lines.items, lines.notes))
}

/// The same, but a table or a treebank is refused, unless its format is given as text.
pub fn read_plain_lines(paths: &[impl ToInput]) -> Result<(Vec<String>, Vec<String>)> {
    let plain = |file: &Text| {
        let lines = lines_of(file);
        let has_cells = file.format.is_none() && lines.items.first().is_some_and(|line| line.contains('\t'));
        let place = MarkupCheck::format_in(file).map(|(place, _)| place);
        let Some(place) = place.or_else(|| has_cells.then(|| Place::new(file.name.clone(), 1))) else {
            return Ok(lines);
        };
        let cause = "this looks like a table or trees; give one input on each line, or --format text to take each line as it stands";
        Err(Fault::at(place, cause).into())
    };
    read_each_text(paths, plain).map(|lines| (lines.items, lines.notes))
}

fn lines_of(file: &Text) -> Loaded<String> {
    Loaded::new(file.content.lines().map(|line| line.trim_matches(is_blank).to_owned()))
}

/// As in trees, a no-break or thin space inside a token belongs to it.
pub fn tokens_in(line: &str) -> impl Iterator<Item = &str> {
    line.split_ascii_whitespace().map(|token| token.trim_matches(is_blank)).filter(|token| !token.is_empty())
}

/// The error is a token that lacks its tag.
fn sentence_in(line: &str, kind: SentenceKind) -> std::result::Result<Sentence, &str> {
    if kind == SentenceKind::Characters {
        return Ok(Sentence::new(
            crate::tree::composed(line).chars().filter(|&next| !is_blank(next)).map(character),
        ));
    } else if kind != SentenceKind::Tagged {
        return Ok(Sentence::new(tokens_in(line)));
    }
    let pairs = tokens_in(line).map(|token| {
        token.rsplit_once('/').filter(|(word, tag)| !word.is_empty() && !tag.is_empty()).ok_or(token)
    });
    Ok(Sentence::tagged(pairs.collect::<std::result::Result<Vec<_>, _>>()?))
}

/// The words of a list, in lower case. A line that starts with `#` is a comment, and so is what
/// follows a `|`, as in Snowball's lists.
pub fn read_word_list(path: impl ToInput) -> Result<BTreeSet<String>> {
    let text = crate::tree::composed(&read_text(path)?.content).to_lowercase();
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let entries = lines.map(|line| line.split_once('|').map_or(line, |(words, _)| words));
    let words = entries.flat_map(|line| line.split(|mark| is_blank(mark) || matches!(mark, ',' | ';' | '"')));
    Ok(words.filter(|word| !word.is_empty()).map(str::to_owned).collect())
}
