//! A file of gold trees or of parses.

use std::sync::Arc;

use super::layout::{Extent, Layout};
use super::reading::{Backslash, Reading, read};
use crate::format::locate::Locator;
use crate::format::{ToInput, read_text_bytewise};
use crate::{Fault, Place, Result};

/// A text divided into sentences. Their trees are read, and found wrong, only as they are scored.
pub struct SentenceFile {
    pub(super) name: Arc<str>,
    text: String,
    backslash: Backslash,
    layout: Layout,
    notes: Vec<String>,
    is_list: bool,
}

crate::opaque_debug!(SentenceFile);

impl SentenceFile {
    /// Reads a file, which may be compressed, or standard input for `-`.
    pub fn read(path: impl ToInput) -> Result<Self> {
        let text = read_text_bytewise(path)?;
        Ok(Self::from_text(&text.name, text.content))
    }

    /// Takes text from memory; `name` stands for it in messages.
    pub fn from_text(name: &str, text: impl Into<String>) -> Self {
        let text = text.into();
        let backslash = Backslash::used_in(&text);
        let layout = Layout::of(&text, backslash);
        let comments = format!("{name}: lines passed over as comments: {}", layout.comments);
        let notes = (layout.comments > 0).then_some(comments).into_iter().collect();
        Self { name: name.into(), text, backslash, layout, notes, is_list: false }
    }

    /// For a list with an item on each line: messages then name the place `name[0]`, not `name:1`.
    #[doc(hidden)]
    pub fn by_item(self) -> Self {
        Self { is_list: true, ..self }
    }

    /// What its user should know about the file's text and layout.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// A blank line is a sentence only in a file that has a line for each.
    pub(super) fn sentences(&self) -> Vec<&Extent> {
        self.extents(!self.layout.spans_lines)
    }

    /// Once either file has sentences that span lines, a blank line may be a failed parse or mere
    /// spacing, and two broken parses may pass for one tree. The number of gold sentences decides.
    pub(super) fn sentences_to_pair_with(&self, gold: &Self) -> Vec<&Extent> {
        if !self.layout.spans_lines && !gold.layout.spans_lines {
            return self.sentences();
        }
        let wanted = gold.sentences().len();
        let ways =
            [self.sentences(), self.extents(self.layout.spans_lines), self.layout.lines.iter().collect()];
        ways.into_iter().find(|way| way.len() == wanted).unwrap_or_else(|| self.sentences())
    }

    pub(super) fn reading(&self, extent: &Extent) -> Result<Reading<'_>, Fault> {
        read(&self.text[extent.bytes.clone()], self.backslash, &mut self.locator(extent))
    }

    pub(super) fn locator(&self, extent: &Extent) -> Locator<'_> {
        Locator::new(&self.text[extent.bytes.clone()], self.place(extent))
    }

    pub(super) fn place(&self, extent: &Extent) -> Place {
        Place::new(self.name.clone(), extent.line)
    }

    pub(super) fn name_of_line(&self, line: usize) -> String {
        if self.is_list { format!("{}[{}]", self.name, line - 1) } else { format!("{}:{line}", self.name) }
    }

    /// If this is a list and `fault` is in it, its place becomes the item.
    pub(super) fn relocate(&self, mut fault: Fault) -> Fault {
        if self.is_list && fault.place.source == self.name {
            (fault.place.source, fault.place.line) = (self.name_of_line(fault.place.line).into(), 1);
        }
        fault
    }

    fn extents(&self, with_fillers: bool) -> Vec<&Extent> {
        self.layout.extents.iter().filter(|extent| with_fillers || !extent.is_filler).collect()
    }
}
