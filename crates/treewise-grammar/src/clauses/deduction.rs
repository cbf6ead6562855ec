//! Earley deduction (Pereira and Warren, 1983), which is resolution with a table for every goal.
//!
//! A goal is solved once at each position, up to the names of its variables, and all who call it share its answers. So left
//! recursion ends. Each way in which an item or an answer is reached is kept as an edge, and the edges are all the proofs.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use treewise_core::memory::Claim;

use super::bindings::{Bindings, Instance};
use super::program::{Goal, Program};
use super::proofs::{Edge, Proofs};
use super::terms::{Term, Terms};
use super::{NONE, Tape};
use crate::chart::Halt;

const MAX_STEPS: usize = 50_000_000;
const TOO_LONG: &str = "the proofs pass the limit of 50,000,000 steps, and the program may not end";
const MAX_AT_ONE_POSITION: usize = 1_000_000;
const TOO_MANY: &str =
    "the goals and answers at one word pass the limit of 1,000,000, and the program may not end";
pub(super) const VISITS_PER_STEP: usize = 4;
/// In tables that may double, and later in the proofs.
const BYTES_PER_NODE: usize = 200;
const BYTES_PER_EDGE: usize = 60;
const BYTES_PER_TERM: usize = 90;

/// A clause on its way through its body.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Dotted {
    table: u32,
    clause: u32,
    dot: u32,
    position: u32,
    /// In a given tree: the position of the bracket that it must reach. For a node without words, that is its start.
    close: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    /// The whole sentence.
    Root,
    /// It waits for the answers of its next goal. The term is the rest of its body.
    Item(Dotted, Term),
    Answer {
        table: u32,
        head: Term,
        end: u32,
    },
}

#[derive(Default)]
struct Table {
    /// Those that have had their turn. Each meets the others when it joins, so no pair meets twice.
    waiting: Vec<u32>,
    answers: Vec<u32>,
}

pub(super) struct Deduction<'a> {
    program: &'a Program,
    tape: &'a Tape,
    terms: Terms,
    bindings: Bindings,
    /// By predicate, arguments and position.
    tables: IndexMap<(u32, Term, u32), Table, FxBuildHasher>,
    /// They take their turns in this order, which is breadth first.
    nodes: IndexSet<Node, FxBuildHasher>,
    pub(super) edges: Vec<(u32, Edge)>,
    /// The goals and answers at each position, and the steps of each clause.
    at_position: Vec<usize>,
    of_clause: Vec<usize>,
    steps: usize,
    max_steps: usize,
    claim: Claim,
}

/// All the proofs of what is on the `tape`.
pub(crate) fn prove(program: &Program, tape: &Tape) -> Result<Proofs, Halt> {
    let mut deduction = Deduction::new(program, tape, MAX_STEPS);
    deduction.run().map(|()| deduction.proofs(deduction.edges.len()))
}

impl<'a> Deduction<'a> {
    pub(super) fn new(program: &'a Program, tape: &'a Tape, max_steps: usize) -> Self {
        let (bindings, tables, edges, claim) = Default::default();
        let (at_position, of_clause) = (vec![0; tape.len() + 1], vec![0; program.clauses.len()]);
        let (terms, nodes) = (program.terms.clone(), IndexSet::from_iter([Node::Root]));
        Self {
            program,
            tape,
            terms,
            bindings,
            tables,
            nodes,
            edges,
            at_position,
            of_clause,
            steps: 0,
            max_steps,
            claim,
        }
    }

    pub(super) fn run(&mut self) -> Result<(), Halt> {
        let (predicate, arguments) = self.program.start;
        let arguments = self.instance(arguments);
        let arguments =
            self.bindings.resolve(&mut self.terms, arguments).map_err(|cause| Halt::Clause(0, cause))?;
        self.table(predicate, arguments, 0)?;
        let mut turn = 1;
        while let Some(&node) = self.nodes.get_index(turn as usize) {
            match node {
                Node::Item(item, body) => {
                    let (Goal::Call(predicate), Some([arguments, _])) = (
                        self.program.clauses[item.clause as usize].goals[item.dot as usize],
                        self.terms.parts(body),
                    ) else {
                        unreachable!("an item waits at a call")
                    };
                    // The goal comes first in the body, so its variables are numbered as in any variant of it.
                    let table = self.table(predicate, arguments, item.position)?;
                    self.tables[table].waiting.push(turn);
                    (0..self.tables[table].answers.len())
                        .try_for_each(|at| self.combine(turn, self.tables[table].answers[at]))?;
                }
                Node::Answer { table, end, .. } => {
                    let table = table as usize;
                    if table == 0 && end as usize == self.tape.len() {
                        self.edges.push((0, Edge { parts: [NONE, turn], rule: NONE }));
                    }
                    self.tables[table].answers.push(turn);
                    (0..self.tables[table].waiting.len())
                        .try_for_each(|at| self.combine(self.tables[table].waiting[at], turn))?;
                }
                Node::Root => {}
            }
            turn += 1;
        }
        Ok(())
    }

    /// Those that the first so many `edges` make.
    pub(super) fn proofs(&self, edges: usize) -> Proofs {
        let span = |node: &Node| match *node {
            Node::Answer { table, end, .. } if !self.tape.is_tree() => self.start_of(table) as u32..end,
            _ => 0..0,
        };
        Proofs::new(self.nodes.iter().map(span).collect(), &self.edges[..edges])
    }

    fn start_of(&self, table: u32) -> usize {
        self.tables.get_index(table as usize).map_or(0, |(key, _)| key.2 as usize)
    }

    fn instance(&mut self, term: Term) -> Instance {
        Instance { term, base: self.bindings.allocate(self.terms.variables(term)) }
    }

    /// The number of a goal's table. A new one gets each clause whose head unifies with it.
    fn table(&mut self, predicate: u32, arguments: Term, position: u32) -> Result<usize, Halt> {
        let entry = self.tables.entry((predicate, arguments, position));
        let (table, is_known) = (entry.index(), matches!(entry, indexmap::map::Entry::Occupied(_)));
        entry.or_default();
        if is_known {
            return Ok(table);
        }
        let (program, tape, start) = (self.program, self.tape, position as usize);
        let own = &program.predicates[predicate as usize];
        self.at_position[start] += 1;
        // In a tree, a visible node either starts inside its bracket or covers no word, and then has none.
        let label = own.shown.filter(|_| tape.is_tree());
        let close = label.and_then(|label| tape.close_of(start, label));
        let key = if own.is_plain {
            self.terms.first_argument(arguments)
        } else {
            tape.word(start + usize::from(close.is_some()))
        };
        let is_open = if own.is_plain { key.is_none() } else { tape.takes_any_words() };
        let indexed = own.candidates(key).filter(|_| !is_open);
        for number in own.clauses.iter().copied().take(if is_open { usize::MAX } else { 0 }).chain(indexed) {
            let clause = &program.clauses[number as usize];
            let entries = match label {
                None => [Some((position, NONE)), None],
                Some(_) => [
                    close.map(|close| (position + 1, close as u32)),
                    clause.is_nullable.then_some((position, position)),
                ],
            };
            for (position, close) in entries.into_iter().flatten() {
                self.bindings.undo([0, 0]);
                let (call, body) = (self.instance(arguments), self.instance(clause.body));
                let item = Dotted { table: table as u32, clause: number, dot: 0, position, close };
                self.step(item, [call, Instance { term: clause.head, ..body }], body, [NONE; 2])?;
            }
        }
        Ok(table)
    }

    /// Moves an `item` past its goal, with an `answer` of that.
    fn combine(&mut self, item: u32, answer: u32) -> Result<(), Halt> {
        let (Node::Item(dotted, body), Node::Answer { head, end, .. }) =
            (self.nodes[item as usize], self.nodes[answer as usize])
        else {
            unreachable!("a table holds items and answers")
        };
        self.bindings.undo([0, 0]);
        let (body, head) = (self.instance(body), self.instance(head));
        let Some([goal, rest]) = body.parts(&self.terms).filter(|_| end <= dotted.close) else {
            return Ok(());
        };
        self.step(Dotted { dot: dotted.dot + 1, position: end, ..dotted }, [goal, head], rest, [item, answer])
    }

    /// If the two `sides` unify, adds the edge from the `parts` to the next node of the clause.
    fn step(
        &mut self,
        item: Dotted,
        sides: [Instance; 2],
        body: Instance,
        parts: [u32; 2],
    ) -> Result<(), Halt> {
        let found =
            self.advance(item, sides, body).map_err(|cause| Halt::Clause(item.clause as usize, cause))?;
        if let Some(node) = found {
            let (number, is_new) = self.nodes.insert_full(node);
            let rule = if let Node::Answer { .. } = node { item.clause } else { NONE };
            self.edges.push((number as u32, Edge { parts, rule }));
            self.at_position[item.position as usize] += usize::from(is_new && rule != NONE);
        }
        (self.steps, self.of_clause[item.clause as usize]) =
            (self.steps + 1, self.of_clause[item.clause as usize] + 1);
        if self.steps.is_multiple_of(4096) {
            self.claim.grow_to(
                BYTES_PER_NODE * self.nodes.len()
                    + BYTES_PER_EDGE * self.edges.len()
                    + BYTES_PER_TERM * self.terms.count(),
            )?;
        }
        let cause = match self.at_position[item.position as usize] > MAX_AT_ONE_POSITION {
            true => TOO_MANY,
            false if self.steps + self.bindings.visits / VISITS_PER_STEP > self.max_steps => TOO_LONG,
            false => return Ok(()),
        };
        // Of the clauses that can keep a program going, the busiest.
        let calls = |&clause: &usize| {
            self.program.clauses[clause].goals.iter().any(|goal| matches!(goal, Goal::Call(_)))
        };
        let busiest = (0..self.of_clause.len()).filter(calls).max_by_key(|&clause| self.of_clause[clause]);
        Err(Halt::Clause(busiest.unwrap_or(item.clause as usize), cause))
    }

    /// Goes through words and tests, which leave no choice, up to a call or to the end of the clause.
    fn advance(
        &mut self,
        mut item: Dotted,
        [first, second]: [Instance; 2],
        mut body: Instance,
    ) -> Result<Option<Node>, &'static str> {
        let (clause, start) = (&self.program.clauses[item.clause as usize], self.start_of(item.table));
        let Self { tape, terms, bindings, .. } = self;
        if !bindings.unify(terms, first, second)? {
            return Ok(None);
        }
        while let Some((&kind, [goal, rest])) = clause.goals.get(item.dot as usize).zip(body.parts(terms)) {
            let position = item.position as usize;
            let holds = match kind {
                Goal::Call(_) => return Ok(Some(Node::Item(item, bindings.resolve(terms, body)?))),
                Goal::Test(test) => test.holds(goal, terms, bindings)?,
                Goal::Word if tape.takes_any_words() => true,
                Goal::Word => {
                    let Some(word) = tape.word(position).filter(|_| item.position < item.close) else {
                        return Ok(None);
                    };
                    item.position += 1;
                    tape.allows_word(position, clause, item.dot as usize, start)
                        && bindings.unify(terms, goal, word.into())?
                }
            };
            if !holds {
                return Ok(None);
            }
            (item.dot, body) = (item.dot + 1, rest);
        }
        let is_shown = self.program.predicates[clause.predicate as usize].shown.is_some();
        let end = match item.close {
            NONE if is_shown && !tape.allows_phrase(start, item.position as usize) => return Ok(None),
            NONE => item.position,
            close if close == item.position => close + u32::from(close as usize > start),
            _ => return Ok(None),
        };
        Ok(Some(Node::Answer { table: item.table, head: bindings.resolve(terms, body)?, end }))
    }
}
