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

/// The values that a formula is made of, for one example against several.
pub(super) trait Operands {
    /// Overwrites `values`.
    fn term(&mut self, term: usize, values: &mut [f64]) -> Result<()>;

    fn normalize(&mut self, number: usize, values: &mut [f64]);
}

impl Formula {
    /// Overwrites `values`.
    pub(super) fn evaluate(&self, operands: &mut impl Operands, values: &mut [f64]) -> Result<()> {
        match self {
            Self::Term(term) => operands.term(*term, values)?,
            Self::Constant(constant) => values.fill(*constant),
            Self::Sum(parts) => Self::combine(parts, operands, values, |sum, part| sum + part)?,
            Self::Product(parts) => Self::combine(parts, operands, values, |product, part| product * part)?,
            Self::Power(base, exponent) => {
                base.evaluate(operands, values)?;
                values.iter_mut().for_each(|value| *value = value.powi(*exponent as i32));
            }
            Self::Normalized(inner, number) => {
                inner.evaluate(operands, values)?;
                operands.normalize(*number, values);
            }
        }
        Ok(())
    }

    fn combine(
        parts: &[Self],
        operands: &mut impl Operands,
        values: &mut [f64],
        join: impl Fn(f64, f64) -> f64,
    ) -> Result<()> {
        parts[0].evaluate(operands, values)?;
        let mut next = vec![0.0; values.len()];
        for part in &parts[1..] {
            part.evaluate(operands, &mut next)?;
            values.iter_mut().zip(&next).for_each(|(value, &next)| *value = join(*value, next));
        }
        Ok(())
    }

    /// The parts of a sum, with weights and normalisers multiplied through; anything else is one part.
    pub(crate) fn summands(&self) -> Vec<Self> {
        match self {
            Self::Sum(parts) => parts.iter().flat_map(Self::summands).collect(),
            Self::Product(parts) => match &parts[..] {
                [weight @ Self::Constant(_), sum] | [sum, weight @ Self::Constant(_)] => {
                    sum.summands().into_iter().map(|part| Self::Product(vec![weight.clone(), part])).collect()
                }
                _ => vec![self.clone()],
            },
            Self::Normalized(sum, number) => {
                sum.summands().into_iter().map(|part| Self::Normalized(Box::new(part), *number)).collect()
            }
            _ => vec![self.clone()],
        }
    }

    /// The weight and the term, if this is a multiple of one term.
    pub(crate) fn as_multiple(&self) -> Option<(f64, usize)> {
        match self {
            Self::Term(term) => Some((1.0, *term)),
            Self::Product(parts) => match &parts[..] {
                [Self::Constant(weight), factor] | [factor, Self::Constant(weight)] => {
                    factor.as_multiple().map(|(inner, term)| (weight * inner, term))
                }
                _ => None,
            },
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
