//! Prolog's terms as they are written, by precedence climbing.

use super::lexer::{Token, after_layout, next_token};
use crate::notation::Mistake;

const MAX_NESTING: usize = 200;
const ARGUMENT: u32 = 999;

pub(super) struct Written<'a> {
    /// The text from it on.
    pub(super) at: &'a str,
    pub(super) form: Form<'a>,
}

pub(super) enum Form<'a> {
    Variable(&'a str),
    /// An atom or a number has no arguments. A conjunction has all its goals.
    Compound(String, Vec<Written<'a>>),
    /// With its tail.
    List(Vec<Written<'a>>, Option<Box<Written<'a>>>),
    Braces(Box<Written<'a>>),
}

/// A clause or a directive.
pub(super) struct Statement<'a> {
    /// With the text from it on.
    pub(super) number: Option<(f64, &'a str)>,
    /// What follows the number, with the full stop.
    pub(super) text: &'a str,
    pub(super) term: Written<'a>,
}

/// An infix operator's priority, and the highest of its right side.
fn infix(name: &str) -> Option<(u32, u32)> {
    Some(match name {
        ":-" | "-->" => (1200, 1199),
        "=" | "\\=" | "==" | "\\==" | "=.." | "is" | "<" | ">" | "=<" | ">=" | "=:=" | "=\\=" => (700, 699),
        "+" | "-" => (500, 499),
        "*" | "/" | "//" | "\\" | "mod" => (400, 399),
        "^" | ":" => (200, 200),
        _ => return None,
    })
}

pub(super) fn statements(text: &str) -> Result<Vec<Statement<'_>>, Mistake<'_>> {
    let (mut reader, mut all) =
        (Reader { token: Token::End, here: text, rest: text, nesting: 0 }, Vec::new());
    reader.advance()?;
    while reader.token != Token::End {
        let (number, start) = (reader.number()?, reader.here);
        let term = reader.term(1200)?;
        if reader.token != Token::Stop {
            return Err(reader.expected("a comma or a full stop"));
        }
        all.push(Statement { number, text: &start[..start.len() - reader.rest.len()], term });
        reader.advance()?;
    }
    Ok(all)
}

struct Reader<'a> {
    token: Token<'a>,
    /// The text from the token on, and after it.
    here: &'a str,
    rest: &'a str,
    nesting: usize,
}

impl<'a> Reader<'a> {
    fn advance(&mut self) -> Result<Token<'a>, Mistake<'a>> {
        self.here = after_layout(self.rest)?;
        let (token, rest) = next_token(self.here)?;
        self.rest = rest;
        Ok(std::mem::replace(&mut self.token, token))
    }

    fn eat(&mut self, token: &Token<'_>) -> Result<bool, Mistake<'a>> {
        if self.token == *token { self.advance().map(|_| true) } else { Ok(false) }
    }

    fn close(&mut self, mark: char) -> Result<(), Mistake<'a>> {
        if self.eat(&Token::Mark(mark))? { Ok(()) } else { Err(self.expected(&format!("a comma or {mark}"))) }
    }

    fn expected(&self, what: &str) -> Mistake<'a> {
        let cause = match self.token {
            Token::Mark(';' | '|') | Token::Name("->") => {
                "write each alternative as a rule of its own, with its number".into()
            }
            Token::Mark('!') | Token::Name("\\+") => {
                "a cut or a negation has no place in a stochastic grammar".into()
            }
            Token::Name("::") => {
                "a rule's number stands first, and the rule before it needs a full stop".into()
            }
            _ => format!("expected {what}"),
        };
        (self.here, cause)
    }

    /// `0.25 ::` or `1/4 ::`.
    fn number(&mut self) -> Result<Option<(f64, &'a str)>, Mistake<'a>> {
        let (mut value, start) = (None::<f64>, self.here);
        while let Token::Number(digits) = self.token {
            let number = digits.parse().map_err(|_| self.expected("a number"))?;
            value = Some(value.map_or(number, |earlier| earlier / number));
            self.advance()?;
            if self.eat(&Token::Name("::"))? {
                return Ok(value.zip(Some(start)));
            } else if !self.eat(&Token::Name("/"))? || !matches!(self.token, Token::Number(_)) {
                return Err(self.expected(":: after the rule's number"));
            }
        }
        Ok(None)
    }

    fn deeper(&mut self) -> Result<(), Mistake<'a>> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            Err((self.here, format!("this term passes the limit of {MAX_NESTING} levels")))
        } else {
            Ok(())
        }
    }

    fn term(&mut self, highest: u32) -> Result<Written<'a>, Mistake<'a>> {
        let (nesting, at) = (self.nesting, self.here);
        self.deeper()?;
        let mut form = self.operand()?;
        loop {
            let (name, others) = match self.token {
                Token::Mark(',') if highest > ARGUMENT => {
                    (",", self.advance().and_then(|_| self.arguments())?)
                }
                Token::Name(name)
                    if let Some((priority, right)) = infix(name)
                        && priority <= highest =>
                {
                    (name, vec![self.advance().and_then(|_| self.term(right))?])
                }
                _ => break,
            };
            form = Form::Compound(name.into(), [Written { at, form }].into_iter().chain(others).collect());
            self.deeper()?;
        }
        self.nesting = nesting;
        Ok(Written { at, form })
    }

    fn arguments(&mut self) -> Result<Vec<Written<'a>>, Mistake<'a>> {
        let mut all = vec![self.term(ARGUMENT)?];
        while self.eat(&Token::Mark(','))? {
            all.push(self.term(ARGUMENT)?);
        }
        Ok(all)
    }

    fn operand(&mut self) -> Result<Form<'a>, Mistake<'a>> {
        let (is_applied, missing) = (self.rest.starts_with('('), self.expected("a term"));
        let is_signed = self.rest.starts_with(|next: char| next.is_ascii_digit());
        let name = match self.advance()? {
            Token::Variable(name) => return Ok(Form::Variable(name)),
            Token::Number(digits) => return Ok(Form::Compound(digits.into(), Vec::new())),
            Token::Name("-") if is_signed && let Token::Number(digits) = self.token => {
                return self.advance().map(|_| Form::Compound(format!("-{digits}"), Vec::new()));
            }
            Token::Name(prefix @ (":-" | "table" | "dynamic" | "discontiguous"))
                if !is_applied && matches!(self.token, Token::Name(name) if infix(name).is_none()) =>
            {
                return Ok(Form::Compound(prefix.into(), vec![self.term(1150)?]));
            }
            Token::Mark('(') => {
                return self.term(1200).and_then(|inner| self.close(')').map(|()| inner.form));
            }
            Token::Mark('{') => {
                return self
                    .term(1200)
                    .and_then(|inner| self.close('}').map(|()| Form::Braces(inner.into())));
            }
            Token::Mark('[') => {
                let items = if self.token == Token::Mark(']') { Vec::new() } else { self.arguments()? };
                let tail = self.eat(&Token::Mark('|'))?.then(|| self.term(ARGUMENT)).transpose()?;
                return self.close(']').map(|()| Form::List(items, tail.map(Box::new)));
            }
            Token::Name(name) if name != "\\+" => name.to_owned(),
            Token::Quoted(name) => name,
            _ => return Err(missing),
        };
        let arguments = if is_applied { self.advance().and_then(|_| self.arguments())? } else { Vec::new() };
        if is_applied {
            self.close(')')?;
        }
        Ok(Form::Compound(name, arguments))
    }
}
