//! An example in the form that a kernel computes on: its items, each with its normalising factor.

use rayon::prelude::*;
use treewise_core::example::{
    Example, Item, Vector, bare_word, parse_vector, without_repeats, word_positions,
};
use treewise_core::numeric::{Real, Wide};
use treewise_core::tree::{Label, Tree};
use treewise_core::{Fault, Result};

use super::channel::Channel;
use super::features::{spectrum, square};
use super::formula::Operands;
use super::term::{Base, Lists, Term, TreeKernel, TreeKind, VectorKernel};
use super::trees::TreeIndex;
use super::{CompositeKernel, Kernel, SubsetTreeKernel};

pub(super) enum Content {
    Tree(Tree),
    Features(Vector),
}

pub(crate) struct Piece {
    pub(crate) channel: usize,
    /// Its sign in the list, over its length if the term is normalised.
    pub(super) factor: Wide,
    pub(super) content: Content,
}

impl Piece {
    /// The tree, and what each of its kernel values is multiplied by.
    pub(crate) fn scaled_tree(&self) -> Option<(&Tree, f64)> {
        match &self.content {
            Content::Tree(tree) => Some((tree, self.factor.narrow())),
            Content::Features(_) => None,
        }
    }
}

pub struct Prepared {
    /// For each term.
    pub(crate) pieces: Vec<Vec<Piece>>,
    /// The factor for each `norm(…)` of the formula.
    pub(super) normalizers: Vec<f64>,
    /// The kernel with itself, which may have overflowed.
    pub diagonal: f64,
}

impl Prepared {
    /// Its nodes and features, which decide its share of time and memory.
    pub(super) fn size(&self) -> usize {
        let size = |piece: &Piece| match &piece.content {
            Content::Tree(tree) => tree.node_count(),
            Content::Features(vector) => vector.len(),
        };
        1 + self.pieces.iter().flatten().map(size).sum::<usize>()
    }
}

impl CompositeKernel {
    pub fn prepare_all(&self, examples: &[Example]) -> Result<Vec<Prepared>> {
        // Collected first, so that the error is the earliest one whatever the threads do.
        let prepared: Vec<_> = examples.par_iter().map(|example| self.prepare(example)).collect();
        Ok(prepared.into_iter().collect::<std::result::Result<_, _>>()?)
    }

    pub fn prepare(&self, example: &Example) -> std::result::Result<Prepared, Fault> {
        let per_term = self.terms.iter().map(|term| term.pieces(example));
        let (pieces, values) = per_term.collect::<std::result::Result<_, _>>()?;
        let (mut own, mut diagonal) = (WithItself { values, normalizers: Vec::new() }, [0.0]);
        self.formula.evaluate(&mut own, &mut diagonal);
        Ok(Prepared { pieces, normalizers: own.normalizers, diagonal: diagonal[0] })
    }
}

struct WithItself {
    values: Vec<f64>,
    normalizers: Vec<f64>,
}

impl Operands for WithItself {
    fn term(&mut self, term: usize, values: &mut [f64]) {
        values[0] = self.values[term];
    }

    fn normalize(&mut self, _: usize, values: &mut [f64]) {
        let (normalizer, value) = match values[0] {
            // NaN, so that an overflow does not turn every other value into a quiet zero.
            value if !value.is_finite() => (f64::NAN, f64::NAN),
            value if value > 0.0 => (value.sqrt().recip(), 1.0),
            value => (1.0, value),
        };
        self.normalizers.push(normalizer);
        values[0] = value;
    }
}

impl Term {
    /// The pieces of `example`, and the term's value between it and itself.
    fn pieces(&self, example: &Example) -> std::result::Result<(Vec<Piece>, f64), Fault> {
        let made;
        let items = if let Base::Score = self.base {
            let value = example.base_score.ok_or_else(|| example.fault("this example has no base score"))?;
            made = [Item::Vector(vec![(Label::new("base"), value)])];
            &made
        } else if matches!(self.base, Base::Vector(_))
            && self.view.contains('+')
            && example.position_of(&self.view).is_none()
        {
            made = [Item::Vector(self.joined_vector(example)?)];
            &made
        } else {
            example.view(&self.view)?
        };
        let miscounted = |needed: &str| {
            Err(example.fault(format!(
                "the view {:?} has a list of {}, where {needed}",
                self.view,
                items.len()
            )))
        };
        match self.lists {
            Lists::Preference if items.len() % 2 == 1 => {
                return miscounted("a preference needs two equal halves");
            }
            Lists::Slot(slot) if slot > items.len() => {
                return miscounted(&format!("the kernel asks for slot {slot}"));
            }
            _ => {}
        }
        let (mut pieces, mut diagonal) = (Vec::new(), 0.0);
        for (slot, item) in items.iter().enumerate().filter(|(_, item)| **item != Item::Empty) {
            let Some((channel, sign)) = self.lists.channel(slot, items.len()) else { continue };
            let content = self.content(item, example)?;
            let own = self
                .raw_with_itself(&content)
                .ok_or_else(|| example.fault("the kernel of this vector overflows"))?;
            let scaled = self.normalize && own.is_positive();
            pieces.push(Piece {
                channel,
                factor: Wide::from(sign) * if scaled { own.normalizer() } else { Wide::ONE },
                content,
            });
            diagonal += if scaled { 1.0 } else { own.narrow() };
        }
        if pieces.len() > 1 && self.lists != Lists::Position {
            let (channels, mut value) = (Channel::of_each(self, [&pieces[..]].into_iter()), [0.0]);
            pieces.iter().for_each(|piece| channels[piece.channel].add_row(piece, &mut value));
            diagonal = value[0];
        }
        Ok((pieces, diagonal))
    }

    fn content(&self, item: &Item, example: &Example) -> std::result::Result<Content, Fault> {
        let not_numbers = |cause| example.fault(format!("the view {:?} is no vector: {cause}", self.view));
        Ok(match (&self.base, item) {
            (Base::Tree(_), Item::Tree(tree)) => Content::Tree(tree.clone()),
            (Base::Vector(_) | Base::Score, Item::Vector(vector)) => {
                Content::Features(without_repeats(vector.clone()).map_err(not_numbers)?)
            }
            (Base::Vector(_), Item::Text(text)) => {
                Content::Features(parse_vector(text).map_err(not_numbers)?)
            }
            (&Base::Spectrum { length, characters }, Item::Text(text)) => {
                Content::Features(spectrum(&text.split_whitespace().collect::<Vec<_>>(), length, characters))
            }
            (&Base::Spectrum { length, characters }, Item::Tree(tree)) => {
                let words =
                    word_positions(tree).into_iter().map(|word| bare_word(tree.node(word).label().as_str()));
                Content::Features(spectrum(&words.collect::<Vec<_>>(), length, characters))
            }
            _ => return Err(example.wrong_kind(&self.view, item, self.base.needs())),
        })
    }

    /// For a view such as `age+height`, the features of each side by side.
    fn joined_vector(&self, example: &Example) -> std::result::Result<Vector, Fault> {
        let mut joined = Vector::new();
        for (view, part) in self.view.split('+').zip(0..) {
            for (item, slot) in
                example.view(view.trim())?.iter().zip(0..).filter(|(item, _)| **item != Item::Empty)
            {
                if let Content::Features(vector) = self.content(item, example)? {
                    joined.extend(
                        vector
                            .iter()
                            .map(|(name, value)| (Label::new(&format!("{part}.{slot}.{name}")), *value)),
                    );
                }
            }
        }
        Ok(joined)
    }

    pub(super) fn vector_kernel(&self) -> VectorKernel {
        if let Base::Vector(kernel) = self.base { kernel } else { VectorKernel::Linear }
    }

    fn raw_with_itself(&self, content: &Content) -> Option<Wide> {
        match (&self.base, content) {
            (Base::Tree(kernel), Content::Tree(tree)) if let Some(value) = without_index(kernel, tree) => {
                Some(value.into())
            }
            (Base::Tree(kernel), Content::Tree(tree)) => {
                let (index, mut narrow, mut wide) = (TreeIndex::new(kernel, &[tree]), [0.0], [Wide::ZERO]);
                index.add_row(tree, &mut narrow);
                if narrow[0].is_finite() {
                    return Some(narrow[0].into());
                }
                index.add_row(tree, &mut wide);
                Some(wide[0])
            }
            (_, Content::Features(vector)) => {
                let square = square(vector);
                let value = self.vector_kernel().value(square, 2.0 * square);
                ((2.0 * square).is_finite() && value.is_finite()).then(|| value.into())
            }
            _ => None,
        }
    }
}

/// For `sst` on a small tree, the plain way is faster than building an index of one.
fn without_index(kernel: &TreeKernel, tree: &Tree) -> Option<f64> {
    let suits = kernel.kind == TreeKind::Subset && tree.node_count() < 1000;
    let plain = SubsetTreeKernel::new(kernel.lambda, kernel.height).ok().filter(|_| suits)?;
    let prepared = plain.prepare(tree);
    plain.evaluate(&prepared, &prepared).ok()
}
