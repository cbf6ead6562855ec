//! The text of a kernel expression, such as `2*sst(grct, lambda=0.3) + linear(bow)`.

use std::ops::Range;

use treewise_core::{Error, Result};

use super::arguments::refusal;
use super::formula::Formula;
use super::term::Term;

const MAX_NESTING: usize = 32;

/// A kernel's name with what stands in its brackets.
pub(super) struct Call {
    pub(super) name: String,
    pub(super) view: Option<String>,
    pub(super) arguments: Vec<(String, String)>,
    /// The bytes of the expression that hold each argument's value.
    pub(super) spans: Vec<Range<usize>>,
}

/// Whether an expression can call a kernel by this name.
pub(super) fn is_kernel_name(name: &str) -> bool {
    let is_word = name.starts_with(char::is_alphabetic) && name.chars().all(is_name_character);
    is_word && name == name.to_lowercase() && name != "norm"
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '-' | '_')
}

/// By recursive descent. `resolve` turns each call into the terms whose sum it stands for.
pub(super) fn parse(
    text: &str,
    resolve: impl FnMut(Call) -> Result<Vec<Term>>,
) -> Result<(Formula, Vec<Term>)> {
    let mut parser = Parser { text, rest: text, resolve, terms: Vec::new(), normalizations: 0, nesting: 0 };
    let formula = parser.sum()?;
    if !parser.rest.trim().is_empty() {
        return Err(parser.expected("+, * or the end"));
    }
    Ok((formula, parser.terms))
}

struct Parser<'a, R> {
    text: &'a str,
    rest: &'a str,
    resolve: R,
    terms: Vec<Term>,
    normalizations: usize,
    nesting: usize,
}

impl<'a, R: FnMut(Call) -> Result<Vec<Term>>> Parser<'a, R> {
    fn expected(&self, what: &str) -> Error {
        let column = self.text.chars().count() - self.rest.trim_start().chars().count() + 1;
        refusal(format!("{:?} needs {what} at character {column}", self.text))
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn close(&mut self) -> Result<()> {
        if self.eat(')') { Ok(()) } else { Err(self.expected("a \")\"")) }
    }

    fn take_while(&mut self, mut belongs: impl FnMut(char) -> bool) -> &'a str {
        let start = self.rest.trim_start();
        let length = start.find(|character| !belongs(character)).unwrap_or(start.len());
        self.rest = &start[length..];
        &start[..length]
    }

    fn sum(&mut self) -> Result<Formula> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(refusal(format!("has more than {MAX_NESTING} levels of brackets")));
        }
        let sum = self.series('+', Formula::Sum, |parser| parser.series('*', Formula::Product, Self::power));
        self.nesting -= 1;
        sum
    }

    fn series(
        &mut self,
        operator: char,
        join: fn(Vec<Formula>) -> Formula,
        part: fn(&mut Self) -> Result<Formula>,
    ) -> Result<Formula> {
        let mut parts = vec![part(self)?];
        while self.eat(operator) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts) })
    }

    fn power(&mut self) -> Result<Formula> {
        let base = self.atom()?;
        if !self.eat('^') {
            return Ok(base);
        }
        match self.take_while(|digit| digit.is_ascii_digit()).parse() {
            Ok(exponent @ 1..=100) => Ok(Formula::Power(Box::new(base), exponent)),
            _ => Err(self.expected("a whole power from 1 to 100")),
        }
    }

    fn atom(&mut self) -> Result<Formula> {
        if self.eat('(') {
            let inner = self.sum()?;
            return self.close().map(|()| inner);
        }
        if self.rest.trim_start().starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            let mut previous = ' ';
            let number = self.take_while(|next| {
                let after_exponent = matches!(std::mem::replace(&mut previous, next), 'e' | 'E');
                matches!(next, '0'..='9' | '.' | 'e' | 'E') || (after_exponent && matches!(next, '+' | '-'))
            });
            let constant = number.parse().ok().filter(|constant: &f64| constant.is_finite());
            return constant.map(Formula::Constant).ok_or_else(|| self.expected("a finite number"));
        }
        if !self.rest.trim_start().starts_with(char::is_alphabetic) {
            return Err(self.expected("a kernel's name or a number from 0"));
        }
        let name = self.take_while(is_name_character).to_lowercase();
        if name == "norm" && self.eat('(') {
            let inner = self.sum()?;
            self.normalizations += 1;
            return self.close().map(|()| Formula::Normalized(Box::new(inner), self.normalizations - 1));
        }
        let call = self.call(name)?;
        let first = self.terms.len();
        self.terms.extend((self.resolve)(call)?);
        Ok(match self.terms.len() - first {
            1 => Formula::Term(first),
            _ => Formula::Sum((first..self.terms.len()).map(Formula::Term).collect()),
        })
    }

    fn call(&mut self, name: String) -> Result<Call> {
        let mut call = Call { name, view: None, arguments: Vec::new(), spans: Vec::new() };
        if !self.eat('(') || self.eat(')') {
            return Ok(call);
        }
        loop {
            let word = self.value()?;
            if self.eat('=') {
                let start = self.text.len() - self.rest.len();
                call.arguments.push((word.to_lowercase(), self.value()?));
                call.spans.push(start..self.text.len() - self.rest.len());
            } else if call.view.is_none() && call.arguments.is_empty() {
                call.view = Some(word);
            } else {
                return Err(self.expected("= and a value"));
            }
            if !self.eat(',') {
                return self.close().map(|()| call);
            }
        }
    }

    /// Within quotes, a quote is written twice.
    fn value(&mut self) -> Result<String> {
        let Some(quote) = ['"', '\''].into_iter().find(|&quote| self.eat(quote)) else {
            let word = self.take_while(|character| !matches!(character, ',' | '=' | '(' | ')')).trim_end();
            return if word.is_empty() { Err(self.expected("a view or a value")) } else { Ok(word.into()) };
        };
        let mut value = String::new();
        loop {
            let (part, rest) = self.rest.split_once(quote).ok_or_else(|| self.expected("a closing quote"))?;
            value += part;
            self.rest = rest.strip_prefix(quote).unwrap_or(rest);
            if !rest.starts_with(quote) {
                return Ok(value);
            }
            value.push(quote);
        }
    }
}
