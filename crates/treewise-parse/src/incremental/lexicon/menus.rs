//! How the network chooses a word. Each tag has a menu of an escape, its commonest words, and
//! submenus of the rest; so a choice costs about the root of the number of words.

use std::ops::Range;

use super::counts::{Pair, WordCounts};

/// How many words a tag's own menu lists, if there are more than twice as many.
const COMMON: usize = 24;
/// A pair with a lower count is reached through the escape alone.
const MIN_LISTED: u32 = 3;

/// A line of a menu.
#[derive(Clone, Copy, Debug)]
pub(in crate::incremental) struct Entry {
    /// Its vector among the embeddings. A word has one for all its tags, and for being read.
    pub(in crate::incremental) embedding: u32,
    /// Its weighted count in training.
    pub(in crate::incremental) weight: f32,
}

/// The way to a listed pair: an entry of its tag's menu, and maybe one of a submenu.
#[derive(Clone, Debug)]
pub(in crate::incremental) struct Route {
    pub(in crate::incremental) entry: usize,
    pub(in crate::incremental) further: Option<(Range<usize>, usize)>,
}

#[derive(Clone, Debug, Default)]
pub(in crate::incremental) struct Menus {
    pub(in crate::incremental) entries: Vec<Entry>,
    /// For each tag, its entries. The first is the escape.
    pub(in crate::incremental) of_tag: Vec<Range<usize>>,
    /// For each pair.
    pub(super) routes: Vec<Option<Route>>,
    /// The number of embeddings in all.
    pub(in crate::incremental) embeddings: usize,
}

pub(super) fn is_listed(pair: &Pair) -> bool {
    pair.count >= MIN_LISTED
}

impl Menus {
    /// `of_word` gives the words' embeddings, which are among the first `taken`.
    pub(super) fn new(
        counts: &WordCounts,
        of_word: &[Option<u32>],
        taken: usize,
        escape_rates: &[f32],
    ) -> Self {
        let mut menus = Self { routes: vec![None; counts.pairs.len()], embeddings: taken, ..Self::default() };
        let mut listed = vec![Vec::new(); escape_rates.len()];
        let mut weights = vec![1e-6; escape_rates.len()];
        for (index, pair) in counts.pairs.iter().enumerate() {
            weights[usize::from(pair.tag)] += pair.weight;
            if let Some(embedding) = of_word[pair.word as usize].filter(|_| is_listed(pair)) {
                listed[usize::from(pair.tag)].push((index, Entry { embedding, weight: pair.weight }));
            }
        }
        for ((mut words, weight), rate) in listed.into_iter().zip(weights).zip(escape_rates) {
            words.sort_by(|(_, one), (_, other)| other.weight.total_cmp(&one.weight));
            menus.add_tag(&words, weight * rate);
        }
        menus
    }

    fn add_tag(&mut self, words: &[(usize, Entry)], escaping: f32) {
        let (common, rest) = words.split_at(if words.len() > 2 * COMMON { COMMON } else { words.len() });
        let first = self.entries.len();
        self.add_own_entry(escaping);
        for &(pair, entry) in common {
            self.routes[pair] = Some(Route { entry: self.entries.len(), further: None });
            self.entries.push(entry);
        }
        let (submenus, heads) = (rest.chunks(rest.len().isqrt() * 3 / 2 + 1), self.entries.len());
        for submenu in submenus.clone() {
            self.add_own_entry(submenu.iter().map(|(_, entry)| entry.weight).sum());
        }
        self.of_tag.push(first..self.entries.len());
        for (submenu, head) in submenus.zip(heads..) {
            let range = self.entries.len()..self.entries.len() + submenu.len();
            for &(pair, entry) in submenu {
                self.routes[pair] =
                    Some(Route { entry: head, further: Some((range.clone(), self.entries.len())) });
                self.entries.push(entry);
            }
        }
    }

    fn add_own_entry(&mut self, weight: f32) {
        self.entries.push(Entry { embedding: self.embeddings as u32, weight });
        self.embeddings += 1;
    }
}
