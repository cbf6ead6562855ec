//! A parse as a bag of small trees, each from a feature template on one phrase or word. Saved models depend on every
//! detail of this file.
//!
//! A word is shown as `(tag word)`, so a part's fragments include it both with and without its words.

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use treewise_core::format::ScoredTree;
use treewise_core::lexical::head_child;
use treewise_core::tree::{Forest, KnownNodes, Label, NodeId, Tree, Visit, is_wrapper};
use treewise_core::{Error, Result};
use treewise_learn::learn::CandidateList;

use super::words::Vocabulary;

/// The feature templates. Each labels the root of its parts.
#[derive(Clone, Copy, Debug)]
enum Template {
    TagAfter,
    TagBefore,
    Spelling,
    Rule,
    Head,
    Start,
    End,
    Inside,
    Outside,
    Length,
    LeftDependent,
    RightDependent,
    Distance,
    Junction,
    Siblings,
    Conjuncts,
    Balance,
    Object,
}

const TEMPLATE_NAMES: &str = "tag-after tag-before spelling rule head start end inside outside length \
    left-dependent right-dependent distance junction siblings conjuncts balance object";
/// The first length of each bucket.
const LENGTHS: [usize; 9] = [0, 1, 2, 3, 4, 6, 9, 14, 22];

static TEMPLATES: LazyLock<Vec<Label>> =
    LazyLock::new(|| TEMPLATE_NAMES.split(' ').map(|name| Label::new(&format!("<{name}>"))).collect());
static BUCKETS: LazyLock<[Label; 9]> =
    LazyLock::new(|| LENGTHS.map(|start| Label::new(&format!("<{start}>"))));
static EDGE: LazyLock<Label> = LazyLock::new(|| Label::new("<edge>"));

#[derive(Clone, Copy)]
struct Word {
    form: NodeId,
    spelling: NodeId,
    /// With the tag of the list's first parse, for the phrases beside it.
    tagged: NodeId,
}

/// A subtree at one place in the sentence.
#[derive(Clone, Copy)]
struct Phrase {
    /// A leaf.
    label: NodeId,
    /// The label above those of the children.
    rule: NodeId,
    start: usize,
    end: usize,
    head_at: usize,
    /// Tagged words.
    head: NodeId,
    first: NodeId,
    last: NodeId,
    /// The head of the last child, such as a preposition's object.
    last_head: NodeId,
}

#[derive(Default)]
struct Builder {
    forest: Forest,
    known: KnownNodes,
    /// With an edge before and after.
    words: Vec<Word>,
    /// The parses of a list share most of their subtrees, so each is described once. The key is its
    /// label and the numbers of its children, or of its word.
    numbers: FxHashMap<(Label, Vec<usize>), usize>,
    phrases: Vec<(Phrase, Range<usize>)>,
    parts: Vec<NodeId>,
}

/// The parses of one sentence, without base scores and losses. The `words`, if any, stand for their leaves.
pub(super) fn candidates_of(
    list: &[ScoredTree],
    words: &[&str],
    vocabulary: &Vocabulary,
) -> Result<CandidateList> {
    let mut builder = Builder::default();
    if let Some(first) = list.first() {
        if let Some(position) = list.iter().position(|parse| !parse.tree.leaves().eq(first.tree.leaves())) {
            return Err(Error::Data(format!("parse {} has other words than the first", position + 1)));
        }
        builder.read_words(&first.tree, words, vocabulary);
    }
    let candidates: Vec<_> = list.iter().map(|parse| builder.parts_of(&parse.tree)).collect();
    Ok(CandidateList::new(&builder.forest, &candidates))
}

impl Builder {
    /// Word number n, from 1, also becomes phrase number n.
    fn read_words(&mut self, tree: &Tree, words: &[&str], vocabulary: &Vocabulary) {
        let edge = self.forest.leaf(*EDGE);
        let edge = Word { form: edge, spelling: edge, tagged: edge };
        self.words.push(edge);
        for (number, leaf) in tree.nodes().filter(|node| node.is_leaf()).enumerate() {
            let (form, spelling) =
                vocabulary.look_up(words.get(number).copied().unwrap_or_else(|| leaf.label().as_str()));
            let (form, spelling) = (self.forest.leaf(form), self.forest.leaf(spelling));
            let tag = self.forest.leaf(tree.node(leaf.index().saturating_sub(1)).label());
            let tagged = self.node(tag, &[form]);
            self.words.push(Word { form, spelling, tagged });
        }
        self.words.push(edge);
        let phrase = |(at, word): (usize, &Word)| (Phrase::word(word.form, word.form, at), 0..0);
        self.phrases = self.words.iter().enumerate().map(phrase).collect();
    }

    fn parts_of(&mut self, tree: &Tree) -> Vec<NodeId> {
        let (mut parts, mut finished, mut words) = (Vec::new(), Vec::new(), 0);
        let mut key = (*EDGE, Vec::new());
        for visit in tree.walk() {
            let Visit::Leave(node) = visit else { continue };
            if node.is_leaf() {
                words += 1;
                finished.push(words);
                continue;
            }
            // Parsers differ in what they call the root.
            let is_top = node.index() == 0 && is_wrapper(node.label().as_str());
            key.0 = if is_top { *EDGE } else { node.label() };
            key.1.clear();
            key.1.extend(finished.drain(finished.len() - node.children().count()..));
            let number = self.numbers.get(&key).copied().unwrap_or_else(|| {
                let (label, start) = (self.forest.leaf(key.0), self.parts.len());
                let phrase = if node.is_preterminal() {
                    self.describe_tag(label, words)
                } else {
                    self.describe_phrase(label, &key.1)
                };
                self.phrases.push((phrase, start..self.parts.len()));
                self.numbers.insert(key.clone(), self.phrases.len() - 1);
                self.phrases.len() - 1
            });
            parts.extend_from_slice(&self.parts[self.phrases[number].1.clone()]);
            finished.push(number);
        }
        parts
    }

    fn describe_tag(&mut self, tag: NodeId, at: usize) -> Phrase {
        let [before, word, after] = [at - 1, at, at + 1].map(|at| self.words[at]);
        let tagged = self.node(tag, &[word.form]);
        self.emit(Template::TagAfter, &[tagged, before.tagged]);
        self.emit(Template::TagBefore, &[tagged, after.tagged]);
        self.emit(Template::Spelling, &[tag, word.spelling]);
        Phrase::word(tag, tagged, at)
    }

    fn describe_phrase(&mut self, label: NodeId, children: &[usize]) -> Phrase {
        let children: Vec<Phrase> = children.iter().map(|&child| self.phrases[child].0).collect();
        let labels: Vec<NodeId> = children.iter().map(|child| child.label).collect();
        let texts: Vec<&str> = labels.iter().map(|&label| self.forest.label(label).as_str()).collect();
        let head = head_child(self.forest.label(label).as_str(), &texts);
        let (first, last) = (children[0], children[children.len() - 1]);
        let phrase = Phrase {
            label,
            rule: self.node(label, &labels),
            start: first.start,
            end: last.end,
            first: first.first,
            last: last.last,
            last_head: last.head,
            ..children[head]
        };
        self.emit_span(&phrase);
        self.emit_children(label, &children);
        self.emit_dependents(label, &children, head);
        for (around, _) in
            children.windows(3).zip(&texts[1..]).filter(|(_, text)| matches!(**text, "CC" | "CONJP"))
        {
            let comma = self.forest.label(around[0].label).as_str() == ",";
            let left = children.iter().rfind(|child| child.end <= around[1].start - usize::from(comma));
            self.emit_conjuncts(label, left.unwrap_or(&around[0]), &around[2]);
        }
        phrase
    }

    fn emit_span(&mut self, &Phrase { label, rule, start, end, head, first, last, .. }: &Phrase) {
        let (before, after) = (self.words[start - 1].tagged, self.words[end].tagged);
        let length = self.bucket(end - start);
        self.emit(Template::Head, &[rule, head]);
        self.emit(Template::Start, &[label, before, first]);
        self.emit(Template::End, &[label, last, after]);
        self.emit(Template::Inside, &[label, first, last]);
        self.emit(Template::Outside, &[label, before, after]);
        self.emit(Template::Length, &[label, length, after]);
    }

    fn emit_children(&mut self, label: NodeId, children: &[Phrase]) {
        let edge = self.words[0].form;
        for (at, child) in children.iter().enumerate() {
            let (previous, next) = (at.checked_sub(1).map(|at| children[at]), children.get(at + 1));
            if child.rule != child.label {
                self.emit(Template::Rule, &[label, child.rule]);
            }
            let [left, right] =
                [previous.as_ref(), next].map(|sibling| sibling.map_or(edge, |sibling| sibling.label));
            self.emit(Template::Siblings, &[label, left, child.label, right]);
            if let Some(next) = next {
                let sides = [self.under(child, child.last), self.under(next, next.first)];
                self.emit(Template::Junction, &[label, sides[0], sides[1]]);
            }
        }
    }

    fn emit_dependents(&mut self, label: NodeId, children: &[Phrase], head_at: usize) {
        let head = &children[head_at];
        let governor = self.under(head, head.head);
        for (at, child) in children.iter().enumerate().filter(|&(at, _)| at != head_at) {
            let dependent = self.under(child, child.head);
            let (template, gap) = match at < head_at {
                true => (Template::LeftDependent, head.head_at - child.end),
                false => (Template::RightDependent, child.start - head.head_at - 1),
            };
            self.emit(template, &[label, governor, dependent]);
            let gap = self.bucket(gap);
            self.emit(Template::Distance, &[label, dependent, gap]);
            if child.last_head != child.head && at > head_at {
                self.emit(Template::Object, &[head.head, child.head, child.last_head]);
            }
        }
    }

    fn emit_conjuncts(&mut self, label: NodeId, left: &Phrase, right: &Phrase) {
        let sides = [self.under(left, left.head), self.under(right, right.head)];
        self.emit(Template::Conjuncts, &[label, sides[0], sides[1]]);
        let tag = |word: NodeId| self.forest.label(word);
        let likenesses = [
            left.label == right.label,
            left.rule == right.rule,
            left.head == right.head,
            left.first == right.first,
            tag(left.head) == tag(right.head),
            tag(left.first) == tag(right.first),
            tag(left.last) == tag(right.last),
        ];
        let likeness = self.bucket(likenesses.into_iter().filter(|&is_alike| is_alike).count());
        let difference = self.bucket((left.end - left.start).abs_diff(right.end - right.start));
        self.emit(Template::Balance, &[likeness]);
        self.emit(Template::Balance, &[label, difference]);
    }

    /// One of a phrase's tagged words under its label, unless the phrase is just that word.
    fn under(&mut self, phrase: &Phrase, word: NodeId) -> NodeId {
        if phrase.rule == phrase.label { word } else { self.node(phrase.label, &[word]) }
    }

    fn bucket(&mut self, length: usize) -> NodeId {
        self.forest.leaf(BUCKETS[LENGTHS.partition_point(|&start| start <= length) - 1])
    }

    fn node(&mut self, label: NodeId, children: &[NodeId]) -> NodeId {
        children.iter().fold(label, |prefix, &child| self.forest.extend_once(prefix, child, &mut self.known))
    }

    fn emit(&mut self, template: Template, children: &[NodeId]) {
        let root = self.forest.leaf(TEMPLATES[template as usize]);
        let part = self.node(root, children);
        self.parts.push(part);
    }
}

impl Phrase {
    fn word(label: NodeId, tagged: NodeId, at: usize) -> Self {
        let (head, first, last, last_head) = (tagged, tagged, tagged, tagged);
        Self { label, rule: label, start: at, end: at + 1, head_at: at, head, first, last, last_head }
    }
}
