//! Unification with structure sharing (Boyer and Moore), and with the occurs check.

use super::terms::{Term, Terms};

/// Shared parts can make a term exponentially larger than its memory.
const MAX_VISITS: usize = 1_000_000;
const TOO_LARGE: &str = "a term passes the limit of 1,000,000 parts, and may grow without bound";

/// A term whose variables are the cells from `base` on.
#[derive(Clone, Copy)]
pub(super) struct Instance {
    pub(super) term: Term,
    pub(super) base: u32,
}

impl Instance {
    #[inline]
    pub(super) fn parts(self, terms: &Terms) -> Option<[Self; 2]> {
        Some(terms.parts(self.term)?.map(|term| Self { term, ..self }))
    }
}

impl From<Term> for Instance {
    fn from(term: Term) -> Self {
        Self { term, base: 0 }
    }
}

#[derive(Default)]
pub(super) struct Bindings {
    cells: Vec<Option<Instance>>,
    /// The cells that have been bound, in order.
    trail: Vec<u32>,
    /// The parts of terms that all operations have looked at.
    pub(super) visits: usize,
    // Working memory.
    equations: Vec<[Instance; 2]>,
    pending: Vec<Option<Instance>>,
    built: Vec<Term>,
    free: Vec<u32>,
}

/// A state to go back to.
pub(super) type Mark = [usize; 2];

impl Bindings {
    /// Gives the base of so many new `variables`.
    pub(super) fn allocate(&mut self, variables: u32) -> u32 {
        let base = self.cells.len();
        self.cells.resize(base + variables as usize, None);
        base as u32
    }

    pub(super) fn mark(&self) -> Mark {
        [self.cells.len(), self.trail.len()]
    }

    pub(super) fn undo(&mut self, [cells, trail]: Mark) {
        self.trail.drain(trail..).for_each(|cell| self.cells[cell as usize] = None);
        self.cells.truncate(cells);
    }

    /// Follows bound variables. A free one comes back as the number of its cell.
    #[inline]
    pub(super) fn value(&self, mut instance: Instance) -> Instance {
        while let Term::Variable(number) = instance.term {
            let Some(bound) = self.cells[(instance.base + number) as usize] else {
                return Term::Variable(instance.base + number).into();
            };
            instance = bound;
        }
        instance
    }

    /// Counts a visit of the operation that began at `start`.
    #[inline]
    pub(super) fn visit(&mut self, start: usize) -> Result<(), &'static str> {
        self.visits += 1;
        if self.visits - start > MAX_VISITS { Err(TOO_LARGE) } else { Ok(()) }
    }

    /// After a failure, some variables may be bound.
    pub(super) fn unify(
        &mut self,
        terms: &Terms,
        first: Instance,
        second: Instance,
    ) -> Result<bool, &'static str> {
        let start = self.visits;
        self.equations.clear();
        self.equations.push([first, second]);
        while let Some(sides) = self.equations.pop() {
            self.visit(start)?;
            let [first, second] = sides.map(|side| self.value(side));
            let is_ground = terms.variables(first.term) == 0;
            match ((first.term, second), (second.term, first)) {
                _ if first.term == second.term && (is_ground || first.base == second.base) => {}
                ((Term::Variable(cell), other), _) | (_, (Term::Variable(cell), other)) => {
                    if self.occurs(terms, cell, other, start)? {
                        return Ok(false);
                    }
                    self.cells[cell as usize] = Some(other);
                    self.trail.push(cell);
                }
                _ if is_ground && terms.variables(second.term) == 0 => return Ok(false),
                _ => {
                    let Some((ours, theirs)) = first.parts(terms).zip(second.parts(terms)) else {
                        return Ok(false);
                    };
                    self.equations.extend([[ours[1], theirs[1]], [ours[0], theirs[0]]]);
                }
            }
        }
        Ok(true)
    }

    fn occurs(
        &mut self,
        terms: &Terms,
        cell: u32,
        instance: Instance,
        start: usize,
    ) -> Result<bool, &'static str> {
        self.pending.clear();
        self.pending.push(Some(instance));
        while let Some(part) = self.pending.pop().flatten().map(|part| self.value(part)) {
            if part.term == Term::Variable(cell) {
                return Ok(true);
            } else if let Some(parts) = part.parts(terms).filter(|_| terms.variables(part.term) > 0) {
                self.visit(start)?;
                self.pending.extend(parts.map(Some));
            }
        }
        Ok(false)
    }

    /// The term with its bindings put in, and its free variables numbered from the left. So variants become equal.
    pub(super) fn resolve(&mut self, terms: &mut Terms, instance: Instance) -> Result<Term, &'static str> {
        if terms.variables(instance.term) == 0 {
            return Ok(instance.term);
        }
        let start = self.visits;
        self.free.clear();
        self.built.clear();
        self.pending.clear();
        self.pending.push(Some(instance));
        // `None` stands for joining the last two results.
        while let Some(task) = self.pending.pop() {
            self.visit(start)?;
            let Some(part) = task.map(|part| self.value(part)) else {
                let first = self.built.len() - 2;
                self.built[first] = terms.pair(self.built[first], self.built[first + 1])?;
                self.built.pop();
                continue;
            };
            match (part.term, part.parts(terms)) {
                (Term::Variable(cell), _) => {
                    let number = self.free.iter().position(|&known| known == cell).unwrap_or(self.free.len());
                    self.visits += number / 8;
                    self.free.extend((number == self.free.len()).then_some(cell));
                    self.built.push(Term::Variable(number as u32));
                }
                (term, Some([left, right])) if terms.variables(term) > 0 => {
                    self.pending.extend([None, Some(right), Some(left)])
                }
                (ground, _) => self.built.push(ground),
            }
        }
        Ok(self.built[0])
    }
}
