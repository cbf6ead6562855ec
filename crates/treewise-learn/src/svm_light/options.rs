//! The flags of `svm_learn`, and the kernel that they stand for.

use std::str::FromStr;

use treewise_core::example::{TREES, VECTORS, View, parse_number};
use treewise_core::{Error, Result, settings};

use crate::kernel::{Base, CompositeKernel, Formula, KernelSettings, Lists, Term, VectorKernel};
use crate::learn::Task;

/// SVM-Light-TK looks at subsequences of up to this many children.
const PARTIAL_CAP: usize = 5;

settings! {
    /// The flags of `svm_learn`, with its defaults.
    #[derive(Clone, Debug)]
    pub struct Options {
        pub(super) kernel_type: u32 = 0,
        pub(super) degree: u32 = 3,
        pub(super) gamma: f64 = 1.0,
        pub(super) scale: f64 = 1.0,
        pub(super) offset: f64 = 1.0,
        pub(super) lambda: f64 = 0.4,
        pub(super) mu: f64 = 0.4,
        pub(super) tree_weight: f64 = 1.0,
        pub(super) combination: char = 'T',
        pub(super) tree_kernel: u32 = 1,
        pub(super) vector_kernel: u32 = 1,
        pub(super) normalization: u32 = 3,
        pub(super) vector_lists: char = 'S',
        pub(super) tree_lists: char = 'S',
        pub(super) task: Task = Task::Classify,
        /// 0 lets the examples decide.
        pub(super) cost: f64 = 0.0,
        pub(super) positive_factor: f64 = 1.0,
        pub(super) tube: f64 = 0.1,
        pub(super) bias: bool = true,
        pub(super) tolerance: f64 = 1e-3,
        pub(super) cache_bytes: usize = 0,
    }
}

/// A flag with its value, as it was written.
struct Given<'a> {
    flag: char,
    value: &'a str,
}

impl Given<'_> {
    fn refuse(&self, why: &str) -> Error {
        Error::setting("the flag", format!("-{} {} {why}", self.flag, self.value))
    }

    fn number(&self, least: f64) -> Result<f64> {
        let rule = if least == 0.0 { "needs a number that is not negative" } else { "needs a number" };
        parse_number(self.value).filter(|&number| number >= least).ok_or_else(|| self.refuse(rule))
    }

    /// Version 1.2 writes whole numbers as `1.000000`.
    fn one_of<T: FromStr>(&self, allowed: &[&str]) -> Result<T> {
        let plain = parse_number(self.value).map_or(self.value.to_owned(), |number| number.to_string());
        let value = plain.parse().ok().filter(|_| allowed.contains(&plain.as_str()));
        value.ok_or_else(|| self.refuse(&format!("is not supported; it may be: {}", allowed.join(" "))))
    }

    /// For a feature that is only accepted when it is switched off.
    fn off(&self, feature: &str) -> Result<()> {
        let is_off = parse_number(self.value) == Some(0.0);
        if is_off { Ok(()) } else { Err(self.refuse(&format!("({feature}) is not supported"))) }
    }
}

impl Options {
    /// Sets one flag, such as `t` to `5`. A flag or a value that is not supported is refused by name.
    pub fn set(&mut self, flag: char, value: &str) -> Result<()> {
        let given = Given { flag, value };
        match flag {
            't' => self.kernel_type = given.one_of(&["0", "1", "2", "3", "5", "11"])?,
            'd' => {
                let degree = value.parse().ok().filter(|degree| *degree <= 100);
                self.degree = degree.ok_or_else(|| given.refuse("needs a whole number to 100"))?;
            }
            'g' => self.gamma = given.number(0.0)?,
            's' => self.scale = given.number(f64::MIN)?,
            'r' => self.offset = given.number(f64::MIN)?,
            'L' => self.lambda = given.number(0.0)?,
            'M' => self.mu = given.number(0.0)?,
            'T' => self.tree_weight = given.number(0.0)?,
            'C' => self.combination = given.one_of(&["T", "V", "+", "*"])?,
            'F' => self.tree_kernel = given.one_of(&["0", "1", "2", "3"])?,
            'D' => self.tree_kernel = given.one_of(&["0", "1"])?,
            'S' => self.vector_kernel = given.one_of(&["0", "1", "2", "3"])?,
            'N' => self.normalization = given.one_of(&["0", "1", "2", "3"])?,
            'V' => self.vector_lists = given.one_of(&["S", "A", "R"])?,
            'W' => self.tree_lists = given.one_of(&["S", "A", "R"])?,
            'z' => {
                self.task = match given.one_of(&["c", "r", "p"])? {
                    'c' => Task::Classify,
                    'r' => Task::Regress,
                    _ => Task::Rank,
                }
            }
            'c' => self.cost = given.number(0.0)?,
            'j' => self.positive_factor = given.number(0.0)?,
            'w' => self.tube = given.number(0.0)?,
            'b' => self.bias = given.one_of::<u8>(&["0", "1"])? == 1,
            'e' => self.tolerance = given.number(0.0)?,
            'm' => self.cache_bytes = (given.number(0.0)? * 1_048_576.0) as usize,
            // Hints for a solver of another kind.
            'q' | 'n' | 'h' | 'f' | 'v' => drop(given.number(0.0)?),
            'i' => given.off("removing inconsistent examples")?,
            'x' => given.off("leave-one-out estimates")?,
            'U' => given.off("a user's kernel")?,
            _ => return Err(given.refuse("is not supported")),
        }
        Ok(())
    }

    /// How many of a list's first items the kernel reads. A preference has two equal halves.
    pub(super) fn items_in_use(&self, view: &View) -> usize {
        let (count, are_trees) = (view.items.len(), view.name.as_str() == TREES);
        match (self.kernel_type, if are_trees { self.tree_lists } else { self.vector_lists }) {
            (11, _) if are_trees => count.min(2),
            (5, 'R') => count - count % 2,
            _ => count,
        }
    }

    fn vector_kernel(&self, number: u32, damped: bool) -> VectorKernel {
        let Self { degree, gamma, scale, offset, .. } = *self;
        match number {
            0 => VectorKernel::Linear,
            1 => VectorKernel::Polynomial { degree, scale, offset },
            2 => VectorKernel::Gaussian { gamma, damped },
            _ => VectorKernel::Sigmoid { scale, offset },
        }
    }

    /// The kernel of `-t 0` to `-t 3`.
    pub(super) fn plain_kernel(&self) -> Option<VectorKernel> {
        (self.kernel_type <= 3).then(|| self.vector_kernel(self.kernel_type, false))
    }

    pub(super) fn kernel(&self) -> Result<CompositeKernel> {
        // No expression has the damped Gaussian or the degree 0, and these terms are never printed.
        let on_vectors = |kernel| Term::new("", Base::Vector(kernel), VECTORS);
        let configured = |term, lists, normalize| {
            let lists = match lists {
                'A' => Lists::All,
                'R' => Lists::Preference,
                _ => Lists::Position,
            };
            Term { lists, normalize, ..term }
        };
        let alone = |term| CompositeKernel { formula: Formula::Term(0), terms: vec![term] };
        if let Some(kernel) = self.plain_kernel() {
            return Ok(alone(on_vectors(kernel)));
        }
        let name = ["st", "sst", "sst-leaves", "pt"][self.tree_kernel as usize];
        let mut settings = KernelSettings::new(format!("{name}({TREES})"));
        (settings.lambda, settings.cap) = (self.lambda, Some(PARTIAL_CAP));
        settings.mu = if name == "pt" { self.mu } else { 1.0 };
        let lists = if self.kernel_type == 11 { 'R' } else { self.tree_lists };
        let trees = configured(settings.build(&[])?.terms.remove(0), lists, self.normalization & 1 != 0);
        let normalize = self.normalization & 2 != 0;
        let vectors = on_vectors(self.vector_kernel(self.vector_kernel, normalize));
        let vectors = configured(vectors, self.vector_lists, normalize && self.vector_kernel != 2);
        let weighted = Formula::Product(vec![Formula::Constant(self.tree_weight), Formula::Term(0)]);
        let (formula, terms) = match self.combination {
            _ if self.kernel_type == 11 => (weighted, vec![trees]),
            '+' => (Formula::Sum(vec![weighted, Formula::Term(1)]), vec![trees, vectors]),
            '*' => (Formula::Product(vec![Formula::Term(0), Formula::Term(1)]), vec![trees, vectors]),
            'V' => return Ok(alone(vectors)),
            _ => return Ok(alone(trees)),
        };
        Ok(CompositeKernel { formula, terms })
    }
}
