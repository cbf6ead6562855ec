//! Which views of text a learner needs as trees, and which views it needs encoded.

use indexmap::IndexSet;
use treewise_core::Result;
use treewise_core::example::{Example, Item, are_sentences, view_names};
use treewise_core::tree::Label;

use super::{Learner, PredictorSettings, Search};
use crate::kernel::encoded::{SENTENCE, WORDS};
use crate::kernel::{Base, Term};

fn named(names: &[Label], wanted: &[String]) -> Vec<Label> {
    names
        .iter()
        .copied()
        .filter(|name| wanted.iter().any(|own| own.eq_ignore_ascii_case(name.as_str())))
        .collect()
}

/// A text may come again, as a question does with each answer.
fn sentence_views(examples: &[Example]) -> Vec<Label> {
    let mut names = view_names(examples, |item| matches!(item, Item::Text(_)));
    names.retain(|name| {
        let items = examples
            .iter()
            .flat_map(|example| example.position_of(name.as_str()).map(|view| &example.views[view].items))
            .flatten();
        let texts = IndexSet::<&str>::from_iter(
            items.filter_map(|item| if let Item::Text(text) = item { Some(&**text) } else { None }),
        );
        let has_words = |text: &&str| {
            text.as_bytes().windows(3).any(|run| run.iter().all(|byte| byte.is_ascii_alphabetic()))
        };
        // Classes such as "very good indeed" are few.
        (texts.len() > 20 || 2 * texts.len() > examples.len())
            && are_sentences(texts.iter().map(|text| if has_words(text) { text } else { "" }))
    });
    names
}

impl PredictorSettings {
    /// The views of `examples` that hold text, where these settings, or any of a `search`, need trees. Those are the ones that
    /// a kernel, the views or the marking name. If a kernel names none and no view has trees, they are all with sentences.
    pub fn texts_to_parse(&self, search: Option<&Search>, examples: &[Example]) -> Result<Vec<String>> {
        let mut wanted =
            Vec::from_iter(self.columns.marking.iter().flat_map(|marking| marking.views.clone()));
        let grid = search.map_or_else(|| vec![self.clone()], |search| search.with_kernels(self));
        let mut takes_any = self.learner == Learner::Recursive;
        for settings in grid.iter().filter(|_| self.learner != Learner::Recursive) {
            for term in settings.kernel.terms()?.into_iter().filter(|term| matches!(term.base, Base::Tree(_)))
            {
                takes_any |= term.view.is_empty();
                wanted.push(term.view);
            }
        }
        let (trees, texts) = (
            view_names(examples, Item::is_structure),
            view_names(examples, |item| matches!(item, Item::Text(_))),
        );
        let (mut views, asked) = (named(&texts, &wanted), &self.kernel.views);
        if takes_any && named(&trees, asked).is_empty() && (trees.is_empty() || !asked.is_empty()) {
            let sentences = sentence_views(examples);
            let own = if asked.is_empty() {
                sentences
            } else {
                named(if asked.len() == 1 { &texts } else { &sentences }, asked)
            };
            views.extend(own);
        }
        Ok(IndexSet::<String>::from_iter(views.iter().map(Label::to_string)).into_iter().collect())
    }

    /// The names of the views with an encoder's vectors that the learner reads.
    pub(super) fn encoded_views(&self, examples: &[Example]) -> Result<Vec<String>> {
        let with_ending = |names: Vec<Label>, ending: &str| {
            Vec::from_iter(names.iter().map(|name| format!("{name}{ending}")))
        };
        let among_asked = |all: Vec<Label>| {
            if self.kernel.views.is_empty() { all } else { named(&all, &self.kernel.views) }
        };
        let trees = || among_asked(view_names(examples, |item| item.tree().is_some()));
        if self.learner == Learner::Recursive {
            return Ok(if self.is_gated() { with_ending(trees(), WORDS) } else { Vec::new() });
        }
        let of_term = |term: Term| match term.base {
            Base::Vector(_) if term.view.is_empty() => with_ending(
                Some(among_asked(sentence_views(examples)))
                    .filter(|texts| !texts.is_empty())
                    .unwrap_or_else(trees),
                SENTENCE,
            ),
            Base::Vector(_) if term.view.ends_with(SENTENCE) => vec![term.view],
            _ if !term.is_contextual() => Vec::new(),
            _ if term.view.is_empty() => with_ending(trees(), WORDS),
            _ => vec![term.view + WORDS],
        };
        Ok(self.kernel.terms()?.into_iter().flat_map(of_term).collect())
    }
}
