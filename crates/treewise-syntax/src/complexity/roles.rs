//! What dependency locality theory needs to know of each word, from dependencies or from Penn's phrases.
//!
//! A fronted wh-word has a gap, which is filled at its verb. Unless the gap is the subject it follows the
//! verb, whose own referent is then crossed too. An adverbial's gap is at its own clause's verb, and a
//! relative clause without a wh-word has none. Function tags are gone after clean-up, so a verb's complements
//! are all its noun phrases, adjective phrases and clauses, except those with `because` and the like.

use treewise_core::tree::{DependencyWord, Label, Tree};

use crate::heads::{Headed, collins_head, conjuncts, percolate, unattached};
use crate::penn::{self, is_clause, is_finite, is_punctuation, is_verb};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Noun,
    FiniteVerb,
    OtherVerb,
    Other,
}

/// What a word is to its head.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// The head awaits it, if it comes later.
    Argument,
    Modifier,
    Conjunct,
    /// An argument whose dependency is paid for as that between a filler and its gap.
    Filled,
    Punctuation,
}

/// Where a fronted wh-phrase belongs.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub(super) verb: usize,
    /// Otherwise it is the subject.
    pub(super) follows: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Word {
    pub(super) class: Class,
    pub(super) head: Option<usize>,
    pub(super) role: Role,
    pub(super) gap: Option<Gap>,
}

/// What a word has around it, as the head of a clause or as a verb.
#[derive(Clone, Copy, Default)]
struct Frame {
    /// At the end of its auxiliaries.
    main_verb: usize,
    has_subject: bool,
    has_object: bool,
    has_filler: bool,
    /// The head of the clause that it takes.
    complement: Option<usize>,
}

impl Frame {
    fn of(word: usize) -> Self {
        Self { main_verb: word, ..Self::default() }
    }
}

/// The missing subject of `clause`, or else the deepest of its complement clauses that lacks a subject or an object.
fn gap_in(clause: usize, frames: &[Frame], words: &[Word]) -> Gap {
    let complement = |&clause: &usize| frames[frames[clause].main_verb].complement;
    let mut gap = Gap { verb: frames[clause].main_verb, follows: frames[clause].has_subject };
    for inner in std::iter::successors(complement(&clause), complement) {
        let verb = frames[inner].main_verb;
        if gap.follows && words[inner].class == Class::FiniteVerb && !frames[inner].has_subject {
            gap = Gap { verb, follows: false };
        } else if gap.follows && words[verb].class != Class::Other && !frames[verb].has_object {
            gap.verb = verb;
        }
    }
    gap
}

fn class_of_penn(tag: &str) -> Class {
    match tag {
        _ if tag.starts_with("NN") => Class::Noun,
        _ if is_finite(tag) => Class::FiniteVerb,
        _ if is_verb(tag) => Class::OtherVerb,
        _ => Class::Other,
    }
}

/// With Collins's heads, since in Gibson's analyses a preposition, an auxiliary or a relative pronoun is a head.
pub(super) fn of_phrases(tree: &Tree) -> Vec<Word> {
    let tagged = unattached(tree);
    let tag = |word: usize| tagged[word].xpos.map_or("", Label::as_str);
    let unlinked =
        |word| Word { class: class_of_penn(tag(word)), head: None, role: Role::Argument, gap: None };
    let mut words = Vec::from_iter((0..tagged.len()).map(unlinked));
    let mut frames = Vec::from_iter((0..words.len()).map(Frame::of));
    let attach = |phrase: &Headed<'_>| {
        let Headed { label, labels, head, .. } = *phrase;
        let (head_word, are_conjuncts) = (phrase.words[head], conjuncts(phrase));
        let is_nominal = |place: &usize| matches!(labels[*place], "NP" | "S" | "SBAR");
        let subject = match label {
            "S" if labels[head] != "S" => (0..head).rfind(is_nominal),
            "SQ" | "SINV" => (head + 1..labels.len()).find(is_nominal),
            _ => None,
        };
        frames[head_word].has_subject |= subject.is_some();
        let first_after = (head + 1..labels.len()).find(|&place| !is_punctuation(labels[place]));
        let mut conjunct = None;
        for (place, &word) in phrase.words.iter().enumerate().rev().filter(|&(place, _)| place != head) {
            let is_complement = match (label, labels[place]) {
                _ if place < head => matches!(labels[place], "DT" | "PRP$") || tag(word) == "POS",
                ("PP" | "WHPP" | "SBAR", _) => Some(place) == first_after,
                ("VP" | "SQ" | "SINV", "VP" | "ADJP" | "NP" | "S") => true,
                ("VP", "SBAR") => {
                    tag(word) != "IN" || tagged[word].form.as_str().eq_ignore_ascii_case("that")
                }
                _ => false,
            };
            words[word].role = match labels[place] {
                child if is_punctuation(child) => Role::Punctuation,
                _ if are_conjuncts[place] => Role::Conjunct,
                _ if is_complement || Some(place) == subject => Role::Argument,
                _ => Role::Modifier,
            };
            // What stands between conjuncts goes with the later one.
            words[word].head = conjunct.filter(|_| place > head && !are_conjuncts[place]).or(Some(head_word));
            conjunct = if are_conjuncts[place] { Some(word) } else { conjunct };
            match (label, labels[place]) {
                _ if words[word].role != Role::Argument => {}
                (_, "VP") => frames[head_word].main_verb = frames[word].main_verb,
                ("VP", "NP" | "ADJP") => frames[head_word].has_object = true,
                ("VP" | "SBAR", "S" | "SBAR") if !frames[word].has_filler => {
                    frames[head_word].complement = Some(word)
                }
                _ => {}
            }
        }
        let filler = labels.iter().position(|child| child.starts_with("WH"));
        let clause =
            filler.and_then(|filler| (filler + 1..labels.len()).find(|&place| is_clause(labels[place])));
        if let Some((filler, clause)) =
            filler.zip(clause).filter(|&(filler, clause)| filler == head || clause == head)
        {
            let (is_adverbial, filler, clause) =
                (labels[filler] == "WHADVP", phrase.words[filler], phrase.words[clause]);
            let of_adverbial = Gap { verb: frames[clause].main_verb, follows: false };
            words[filler].gap =
                Some(if is_adverbial { of_adverbial } else { gap_in(clause, &frames, &words) });
            frames[head_word].has_filler = true;
            words[if filler == head_word { clause } else { filler }].role = Role::Filled;
        }
    };
    percolate(tree, |phrase| collins_head(phrase.label, phrase.labels), attach);
    words
}

fn has_feature(word: &DependencyWord, feature: &str) -> bool {
    word.features.is_some_and(|features| features.as_str().split('|').any(|own| own.starts_with(feature)))
}

/// With the heads as they are given, by the relations and tags of Universal Dependencies. There are none without tags.
pub(super) fn of_dependencies(given: &[DependencyWord]) -> Vec<Word> {
    let is_known = |tag: Label| {
        penn::TAGS.iter().any(|(universal, own)| *universal == tag.as_str() || own.contains(&tag.as_str()))
    };
    if !given.iter().any(|word| word.upos.or(word.xpos).is_some_and(is_known)) {
        return Vec::new();
    }
    let mut has_auxiliary = vec![false; given.len()];
    let auxiliaries = given.iter().filter(|word| word.universal_relation() == "aux");
    auxiliaries.filter_map(|word| word.head).for_each(|head| has_auxiliary[head] = true);
    let word = |(word, has_auxiliary): (&DependencyWord, bool)| {
        let (tag, relation) = (word.xpos.map_or("", Label::as_str), word.universal_relation());
        let is_finite = match has_feature(word, "VerbForm=") {
            true => has_feature(word, "VerbForm=Fin"),
            false if matches!(penn::universal(tag), Some("VERB" | "AUX")) => is_finite(tag),
            false => !has_auxiliary && !matches!(word.relation.as_str(), "xcomp" | "acl"),
        };
        let class = match word.upos.map(Label::as_str).or(penn::universal(tag)).unwrap_or(tag) {
            "NOUN" | "PROPN" => Class::Noun,
            "VERB" | "AUX" if is_finite => Class::FiniteVerb,
            "VERB" | "AUX" => Class::OtherVerb,
            _ => Class::Other,
        };
        let role = match relation {
            "punct" => Role::Punctuation,
            "conj" => Role::Conjunct,
            "nsubj" | "csubj" | "obj" | "iobj" | "ccomp" | "xcomp" | "expl" => Role::Argument,
            "aux" | "cop" | "mark" | "case" | "det" => Role::Argument,
            _ => Role::Modifier,
        };
        Word { class, head: word.head, role, gap: None }
    };
    let mut words = Vec::from_iter(given.iter().zip(has_auxiliary).map(word));
    for (number, word) in given.iter().enumerate() {
        let has_penn_tag = word.xpos.is_some_and(|tag| matches!(tag.as_str(), "WP" | "WP$" | "WDT" | "WRB"));
        if !has_penn_tag && !has_feature(word, "PronType=Rel") && !has_feature(word, "PronType=Int") {
            continue;
        }
        // In `whose dog` and `which book`, the noun is the filler.
        let is_within = matches!(word.relation.as_str(), "det" | "nmod:poss");
        let filler = word.head.filter(|_| is_within).unwrap_or(number);
        if let Some(verb) = given[filler].head.filter(|&verb| verb > filler) {
            let follows = given[filler].universal_relation() != "nsubj";
            (words[filler].role, words[filler].gap) = (Role::Filled, Some(Gap { verb, follows }));
        }
    }
    words
}
