//! Terms, hash-consed so that equal ones are one number.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use treewise_core::tree::Label;

const MAX_DEPTH: u32 = 4000;
pub(super) const TOO_DEEP: &str = "a term passes the limit of 4,000 levels, and may grow without bound";

/// A compound is curried: `f(a, b)` is the pair of `f(a)` and `b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    Variable(u32),
    Atom(Label),
    Integer(i32),
    Pair(u32),
}

impl Term {
    /// What the arguments of a goal are applied to, as its predicate is kept apart.
    pub(super) const NO_ARGUMENTS: Self = Self::Integer(0);

    /// A word that spells an integer is that, so that `[1]` matches it.
    pub(super) fn of_word(word: Label) -> Self {
        let text = word.as_str();
        text.parse()
            .ok()
            .filter(|number: &i32| number.to_string() == text)
            .map_or(Self::Atom(word), Self::Integer)
    }

    pub(super) fn to_word(self) -> Option<Label> {
        match self {
            Self::Atom(word) => Some(word),
            Self::Integer(number) => Some(number.to_string().into()),
            _ => None,
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Terms {
    /// Each with its [`variables`](Self::variables) and its depth.
    pairs: IndexMap<[Term; 2], [u32; 2], FxBuildHasher>,
}

impl Terms {
    pub(super) fn pair(&mut self, left: Term, right: Term) -> Result<Term, &'static str> {
        let ([of_left, below_left], [of_right, below_right]) = (self.measures(left), self.measures(right));
        if below_right >= MAX_DEPTH {
            return Err(TOO_DEEP);
        }
        let measures = [of_left.max(of_right), below_left.max(below_right + 1)];
        Ok(Term::Pair(self.pairs.insert_full([left, right], measures).0 as u32))
    }

    #[inline]
    pub(super) fn parts(&self, term: Term) -> Option<[Term; 2]> {
        if let Term::Pair(number) = term {
            self.pairs.get_index(number as usize).map(|entry| *entry.0)
        } else {
            None
        }
    }

    /// Above the number of any variable in it, and so 0 if it is ground.
    #[inline]
    pub(super) fn variables(&self, term: Term) -> u32 {
        self.measures(term)[0]
    }

    #[inline]
    fn measures(&self, term: Term) -> [u32; 2] {
        match term {
            Term::Variable(number) => [number + 1, 0],
            Term::Pair(number) => self.pairs[number as usize],
            _ => [0, 0],
        }
    }

    /// The first of some `arguments`, if it is ground.
    pub(super) fn first_argument(&self, arguments: Term) -> Option<Term> {
        let spine = std::iter::successors(self.parts(arguments), |&[earlier, _]| self.parts(earlier));
        spine.last().map(|[_, first]| first).filter(|&first| self.variables(first) == 0)
    }

    pub(super) fn count(&self) -> usize {
        self.pairs.len()
    }
}
