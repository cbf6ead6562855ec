//! An example in the form that a kernel computes on: its items, each with its normalising factor.

use treewise_core::example::{
    Example, Item, Vector, bare_word, parse_vector, without_repeats, word_positions,
};
use treewise_core::numeric::{Real, Wide};
use treewise_core::tree::Label;
use treewise_core::{Error, Fault, Result, parallel};

use super::CompositeKernel;
use super::encoded::{self, WORDS};
use super::features::{spectrum, square};
use super::items::{Content, ItemIndex, ScaledItem};
use super::term::{Base, Lists, Term};

#[derive(Clone)]
pub struct Prepared {
    /// For each term.
    pub(crate) items: Vec<Vec<ScaledItem>>,
    /// The factor for each `norm(…)` of the formula.
    pub(super) normalizers: Vec<f64>,
    /// The kernel with itself, which may have overflowed.
    pub diagonal: f64,
}

impl Prepared {
    /// Its nodes and features, which decide its share of time and memory.
    pub(super) fn size(&self) -> usize {
        let size = |item: &ScaledItem| match &item.content {
            Content::Tree(tree) => tree.node_count(),
            Content::Features(vector) => vector.len(),
        };
        1 + self.items.iter().flatten().map(size).sum::<usize>()
    }
}

impl CompositeKernel {
    #[doc(hidden)]
    pub fn prepare_all(&self, examples: &[Example]) -> Result<Vec<Prepared>> {
        parallel::try_map(examples, |example| self.prepare(example))
    }

    #[doc(hidden)]
    pub fn prepare(&self, example: &Example) -> Result<Prepared> {
        let per_term = self.terms.iter().map(|term| term.scaled_items(example));
        let (items, squares): (_, Vec<f64>) = per_term.collect::<Result<_, _>>()?;
        // Evaluating the formula between the example and itself collects the normalisers.
        let (mut normalizers, mut diagonal) = (Vec::new(), [0.0]);
        let term = |term: usize, values: &mut [f64]| {
            values[0] = squares[term];
            Ok(())
        };
        let mut normalize = |_, values: &mut [f64]| {
            let (normalizer, value) = match values[0] {
                // NaN, so that an overflow does not turn every other value into a quiet zero.
                value if !value.is_finite() => (f64::NAN, f64::NAN),
                value if value > 0.0 => (value.sqrt().recip(), 1.0),
                value => (1.0, value),
            };
            normalizers.push(normalizer);
            values[0] = value;
        };
        self.formula.evaluate(&term, &mut normalize, &mut diagonal)?;
        Ok(Prepared { items, normalizers, diagonal: diagonal[0] })
    }
}

impl Term {
    /// The position, the sign and the content of each item that it reads.
    pub(super) fn contents(&self, example: &Example) -> Result<Vec<(usize, f64, Content)>, Fault> {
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
        let needed = match self.lists {
            Lists::Preference if items.len() % 2 == 1 => Some("a preference needs two equal halves".into()),
            Lists::Slot(slot) if slot > items.len() => Some(format!("the kernel asks for slot {slot}")),
            _ => None,
        };
        if let Some(needed) = needed {
            let (view, length) = (&self.view, items.len());
            return Err(example.fault(format!("the view {view:?} has a list of {length}, where {needed}")));
        }
        let mut contents = Vec::new();
        for (slot, item) in items.iter().enumerate().filter(|(_, item)| **item != Item::Empty) {
            let Some((position, sign)) = self.lists.position(slot, items.len()) else { continue };
            let in_context =
                self.is_contextual().then(|| self.in_context(item, slot, example)).transpose()?;
            contents.push((position, sign, self.content(in_context.as_ref().unwrap_or(item), example)?));
        }
        for (position, frame) in self.frames.iter().enumerate().filter(|(_, frame)| !frame.is_empty()) {
            match contents.iter_mut().find(|(own, ..)| *own == position) {
                Some((.., Content::Features(vector))) => *vector = frame.measure(vector),
                // A missing vector is zero, which is no longer the origin.
                _ => contents.push((position, 1.0, Content::Features(frame.measure(&Vector::new())))),
            }
        }
        Ok(contents)
    }

    fn in_context(&self, item: &Item, slot: usize, example: &Example) -> Result<Item, Fault> {
        let vectors = example.view(&format!("{}{WORDS}", self.view)).unwrap_or_default().get(slot);
        match (item, vectors) {
            (Item::Tree(tree), Some(Item::Encoded(numbers))) => {
                Ok(Item::Tree(encoded::with_vectors(tree, numbers)))
            }
            (Item::Tree(_), _) => {
                Err(example.fault("contextual vectors need an encoder, which `train` takes as --encoder"))
            }
            _ => Ok(item.clone()),
        }
    }

    /// The items of `example`, and the term's value between it and itself.
    fn scaled_items(&self, example: &Example) -> Result<(Vec<ScaledItem>, f64), Fault> {
        let fault = |cause: Error| example.fault(cause.to_string());
        let (mut scaled, mut diagonal) = (Vec::new(), 0.0);
        for (position, sign, content) in self.contents(example)? {
            let square = self.squared_norm(&content).map_err(fault)?;
            let normalizes = self.normalize && square.is_positive();
            let factor = Wide::from(sign) * if normalizes { square.normalizer() } else { Wide::ONE };
            scaled.push(ScaledItem { position, factor, content });
            diagonal += if normalizes { 1.0 } else { square.narrow() };
        }
        // Items that share a position also meet each other.
        if scaled.len() > 1 && self.lists != Lists::Position {
            let (indexes, mut value) = (ItemIndex::by_position(self, [&scaled[..]].into_iter()), [0.0]);
            for item in &scaled {
                indexes[item.position].add_row(item, &mut value).map_err(fault)?;
            }
            diagonal = value[0];
        }
        Ok((scaled, diagonal))
    }

    fn content(&self, item: &Item, example: &Example) -> Result<Content, Fault> {
        let not_numbers = |cause| example.fault(format!("the view {:?} is no vector: {cause}", self.view));
        Ok(match (&self.base, item) {
            (Base::Tree(_), Item::Tree(tree)) => Content::Tree(tree.clone()),
            (Base::Vector(_) | Base::Score, Item::Vector(vector)) => {
                Content::Features(without_repeats(vector.clone()).map_err(not_numbers)?)
            }
            (Base::Vector(_), Item::Encoded(numbers)) => Content::Features(encoded::features(numbers)),
            (Base::Vector(_), Item::Text(text)) => {
                Content::Features(parse_vector(text).map_err(not_numbers)?)
            }
            (&Base::Spectrum { length, unit }, Item::Text(text)) => {
                Content::Features(spectrum(&text.split_whitespace().collect::<Vec<_>>(), length, unit))
            }
            (&Base::Spectrum { length, unit }, Item::Tree(tree)) => {
                let words =
                    word_positions(tree).into_iter().map(|word| bare_word(tree.node(word).label().as_str()));
                Content::Features(spectrum(&words.collect::<Vec<_>>(), length, unit))
            }
            _ => return Err(example.wrong_kind(&self.view, item, self.base.needs())),
        })
    }

    /// For a view such as `age+height`, the features of each side by side.
    fn joined_vector(&self, example: &Example) -> Result<Vector, Fault> {
        let mut joined = Vector::new();
        for (view, part) in self.view.split('+').zip(0..) {
            let items = example.view(view.trim())?.iter().zip(0..);
            for (item, slot) in items.filter(|(item, _)| **item != Item::Empty) {
                let Content::Features(vector) = self.content(item, example)? else { continue };
                let renamed = |(name, value)| (Label::new(&format!("{part}.{slot}.{name}")), value);
                joined.extend(vector.into_iter().map(renamed));
            }
        }
        Ok(joined)
    }

    /// The unnormalised kernel of an item with itself.
    fn squared_norm(&self, content: &Content) -> Result<Wide> {
        match (&self.base, content) {
            (Base::Tree(kernel), Content::Tree(tree)) => kernel.clone().squared_norm(tree),
            (base, Content::Features(vector)) => {
                let square = square(vector);
                let value = base.vector_kernel().value(square, 2.0 * square);
                let is_finite = (2.0 * square).is_finite() && value.is_finite();
                is_finite.then(|| value.into()).ok_or(Error::overflow("the kernel of this vector overflows"))
            }
            _ => unreachable!("only a tree kernel prepares a tree"),
        }
    }
}
