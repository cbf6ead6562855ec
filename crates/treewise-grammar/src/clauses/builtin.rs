//! The built-in predicates: unification, and arithmetic on integers.

use super::bindings::{Bindings, Instance};
use super::terms::{Term, Terms};

const MAX_NESTING: usize = 500;
const NO_NUMBER: &str = "arithmetic needs integers with +, -, *, // and mod, and each variable bound to one";

#[derive(Clone, Copy)]
pub(super) enum BuiltIn {
    Unifies,
    Differs,
    Is,
    Compares(fn(&i32, &i32) -> bool),
}

impl BuiltIn {
    /// All take two arguments.
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "=" => Self::Unifies,
            "\\=" => Self::Differs,
            "is" => Self::Is,
            "<" => Self::Compares(i32::lt),
            ">" => Self::Compares(i32::gt),
            "=<" => Self::Compares(i32::le),
            ">=" => Self::Compares(i32::ge),
            "=:=" => Self::Compares(i32::eq),
            "=\\=" => Self::Compares(i32::ne),
            _ => return None,
        })
    }

    /// `goal` is the pair of its arguments.
    pub(super) fn holds(
        self,
        goal: Instance,
        terms: &Terms,
        bindings: &mut Bindings,
    ) -> Result<bool, &'static str> {
        let ([left, right], mark, start) =
            (goal.parts(terms).ok_or(NO_NUMBER)?, bindings.mark(), bindings.visits);
        let mut number = |expression| evaluate(expression, terms, bindings, (start, 0));
        match self {
            Self::Unifies => bindings.unify(terms, left, right),
            Self::Differs => {
                bindings.unify(terms, left, right).map(|unifies| !unifies).inspect(|_| bindings.undo(mark))
            }
            Self::Is => {
                number(right).and_then(|value| bindings.unify(terms, left, Term::Integer(value).into()))
            }
            Self::Compares(holds) => Ok(holds(&number(left)?, &number(right)?)),
        }
    }
}

fn evaluate(
    expression: Instance,
    terms: &Terms,
    bindings: &mut Bindings,
    (start, depth): (usize, usize),
) -> Result<i32, &'static str> {
    bindings.visit(start)?;
    let expression = bindings.value(expression);
    if let Term::Integer(number) = expression.term {
        return Ok(number);
    }
    let [applied, right] = expression.parts(terms).filter(|_| depth < MAX_NESTING).ok_or(NO_NUMBER)?;
    let [operator, left] = applied.parts(terms).ok_or(NO_NUMBER)?;
    let (left, right) = (
        evaluate(left, terms, bindings, (start, depth + 1))?,
        evaluate(right, terms, bindings, (start, depth + 1))?,
    );
    let value = match operator.term.to_word().ok_or(NO_NUMBER)?.as_str() {
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "//" => left.checked_div(right),
        // It has the sign of the divisor.
        "mod" => {
            left.checked_rem_euclid(right).map(|rest| if right < 0 && rest > 0 { rest + right } else { rest })
        }
        _ => return Err(NO_NUMBER),
    };
    value.ok_or("an integer is divided by zero, or passes the limit of 2,147,483,647")
}
