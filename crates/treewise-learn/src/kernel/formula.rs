//! How the values of several kernels combine into one.

use treewise_core::Result;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Formula {
    /// A position among the kernel's terms.
    Term(usize),
    Constant(f64),
    Sum(Vec<Formula>),
    Product(Vec<Formula>),
    Power(Box<Formula>, u32),
    /// With its position among the formula's normalisations, of which inner ones come first.
    Normalized(Box<Formula>, usize),
}

impl Formula {
    /// Overwrites `values`, which are those of one example against several. `term` does so for one term,
    /// and `normalize` applies the normalisation with the given position.
    pub(super) fn evaluate(
        &self,
        term: &impl Fn(usize, &mut [f64]) -> Result<()>,
        normalize: &mut impl FnMut(usize, &mut [f64]),
        values: &mut [f64],
    ) -> Result<()> {
        match self {
            Self::Term(number) => term(*number, values)?,
            Self::Constant(constant) => values.fill(*constant),
            Self::Sum(parts) | Self::Product(parts) => {
                parts[0].evaluate(term, normalize, values)?;
                let mut next = vec![0.0; values.len()];
                for part in &parts[1..] {
                    part.evaluate(term, normalize, &mut next)?;
                    let pairs = values.iter_mut().zip(&next);
                    match self {
                        Self::Sum(_) => pairs.for_each(|(sum, next)| *sum += next),
                        _ => pairs.for_each(|(product, next)| *product *= next),
                    }
                }
            }
            Self::Power(base, exponent) => {
                base.evaluate(term, normalize, values)?;
                values.iter_mut().for_each(|value| *value = value.powi(*exponent as i32));
            }
            Self::Normalized(inner, number) => {
                inner.evaluate(term, normalize, values)?;
                normalize(*number, values);
            }
        }
        Ok(())
    }

    /// The parts of a sum, with weights and normalisers multiplied through; anything else is one part.
    pub(crate) fn summands(&self) -> Vec<Self> {
        if let Some((weight, sum)) = self.weighted() {
            let weigh = |part| Self::Product(vec![Self::Constant(weight), part]);
            return sum.summands().into_iter().map(weigh).collect();
        }
        match self {
            Self::Sum(parts) => parts.iter().flat_map(Self::summands).collect(),
            Self::Normalized(sum, number) => {
                sum.summands().into_iter().map(|part| Self::Normalized(Box::new(part), *number)).collect()
            }
            _ => vec![self.clone()],
        }
    }

    /// The parts of a sum, each apart from its weight. A sum within `norm(…)` stays one part.
    pub(crate) fn weighted_summands(&self) -> Vec<(f64, Self)> {
        match (self, self.weighted()) {
            (Self::Sum(parts), _) => parts.iter().flat_map(Self::weighted_summands).collect(),
            (_, Some((outer, factor))) => {
                factor.weighted_summands().into_iter().map(|(inner, part)| (outer * inner, part)).collect()
            }
            _ => vec![(1.0, self.clone())],
        }
    }

    /// The weight and the term, if this is a multiple of one term.
    pub(crate) fn as_multiple(&self) -> Option<(f64, usize)> {
        if let Self::Term(term) = self {
            return Some((1.0, *term));
        }
        let (weight, factor) = self.weighted()?;
        factor.as_multiple().map(|(inner, term)| (weight * inner, term))
    }

    /// The two factors, if this is a constant times something.
    fn weighted(&self) -> Option<(f64, &Self)> {
        let Self::Product(parts) = self else { return None };
        match &parts[..] {
            [Self::Constant(weight), factor] | [factor, Self::Constant(weight)] => Some((*weight, factor)),
            _ => None,
        }
    }

    pub(super) fn text(&self, term_text: &dyn Fn(usize) -> String) -> String {
        let within = |part: &Self, needs_brackets: bool| {
            if needs_brackets { format!("({})", part.text(term_text)) } else { part.text(term_text) }
        };
        let join = |parts: &[Self], operator: &str| {
            let texts =
                parts.iter().map(|part| within(part, operator == "*" && matches!(part, Self::Sum(_))));
            texts.collect::<Vec<_>>().join(operator)
        };
        match self {
            Self::Term(term) => term_text(*term),
            Self::Constant(constant) => constant.to_string(),
            Self::Sum(parts) => join(parts, " + "),
            Self::Product(parts) => join(parts, "*"),
            Self::Power(base, exponent) => {
                let is_compound = matches!(**base, Self::Sum(_) | Self::Product(_) | Self::Power(..));
                format!("{}^{exponent}", within(base, is_compound))
            }
            Self::Normalized(inner, _) => format!("norm({})", inner.text(term_text)),
        }
    }
}
