//! The arguments of one kernel in an expression, as its constructor reads them.

use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

use treewise_core::format::{Encoding, WordVectors};
use treewise_core::settings::DECAY;
use treewise_core::{Error, Result};

use super::Decays;

pub(super) const NUMBER: &str = "a number";
pub(super) const COUNT: &str = "a whole number";

type LoadVectors<'a> = &'a dyn Fn(&str, Option<Encoding>) -> Result<Arc<WordVectors>>;

/// What stands in a kernel's brackets, such as `lambda=0.3`.
///
/// `lambda`, `mu`, `height`, `cap` and `threshold` fall back on the [`KernelSettings`](super::KernelSettings).
/// Each value that is read goes into the kernel's printed form, and one that is never read is an error.
pub struct Arguments<'a> {
    kernel: &'a str,
    given: Vec<(String, String)>,
    defaults: Vec<(&'static str, String)>,
    load: LoadVectors<'a>,
    asked: Vec<&'static str>,
    resolved: Resolved,
}

treewise_core::opaque_debug!(Arguments<'_>);

/// What a constructor has read, in its order.
#[derive(Clone, Default)]
pub(crate) struct Resolved {
    pub(super) values: Vec<(&'static str, String)>,
    /// The names of those that the expression left out.
    pub(super) left_out: Vec<&'static str>,
    /// With their path.
    pub(super) word_vectors: Option<(String, Arc<WordVectors>)>,
    /// Of a kernel that can have one for each symbol.
    pub(crate) decays: Option<Decays>,
}

impl<'a> Arguments<'a> {
    pub(super) fn new(
        kernel: &'a str,
        given: Vec<(String, String)>,
        defaults: Vec<(&'static str, String)>,
        load: LoadVectors<'a>,
    ) -> Self {
        Self { kernel, given, defaults, load, asked: Vec::new(), resolved: Resolved::default() }
    }

    /// A finite number.
    pub fn number(&mut self, name: &'static str, default: f64) -> Result<f64> {
        let value = self.value(name, NUMBER, default)?;
        Error::check(value.is_finite(), name, "finite", value).map(|()| value)
    }

    /// A finite number that may be left out.
    pub(super) fn optional_number(&mut self, name: &'static str) -> Result<Option<f64>> {
        let value: Option<f64> = self.optional(name, NUMBER)?;
        value.map_or(Ok(()), |value| Error::check(value.is_finite(), name, "finite", value)).map(|()| value)
    }

    /// A decay, such as `lambda`: above 0 and at most 1, and 1 if nothing sets it.
    pub fn decay(&mut self, name: &'static str) -> Result<f64> {
        let decay = self.value(name, NUMBER, 1.0)?;
        DECAY.check(name, decay).map(|()| decay)
    }

    /// `lambda`, and the symbols that `decays` gives their own.
    pub(super) fn decays(&mut self) -> Result<Decays> {
        let common = self.decay("lambda")?;
        let rule = "different symbols with values above 0 and at most 1, as in \"NP=0.7 VP=0.3\"";
        let own = self.optional("decays", rule)?.unwrap_or_default();
        Ok(self.resolved.decays.insert(Decays { common, own }).clone())
    }

    /// A whole number that may be left out, such as `height`.
    pub fn count(&mut self, name: &'static str) -> Result<Option<usize>> {
        self.optional(name, COUNT)
    }

    /// The file that `vectors` names, in its `encoding`. A saved model holds a copy of it. `None` if the vectors are an
    /// encoder's.
    pub(super) fn word_vectors(&mut self) -> Result<Option<Arc<WordVectors>>> {
        let has_file = self.given.iter().any(|(name, _)| name == "vectors");
        if !has_file && self.optional("contextual", "true or false")? == Some(true) {
            return Ok(None);
        }
        let name = self.kernel;
        let missing = || refusal(format!("{name} needs word vectors, as in {name}(vectors=glove.txt)"));
        let path: String = self.optional("vectors", "")?.ok_or_else(missing)?;
        let vectors = (self.load)(&path, self.take("encoding", "the name of an encoding")?)?;
        self.resolved.word_vectors = Some((path, vectors.clone()));
        Ok(Some(vectors))
    }

    /// `rule` completes "must be", for a value that cannot be parsed.
    pub(super) fn value<T: FromStr + Display>(
        &mut self,
        name: &'static str,
        rule: &str,
        default: T,
    ) -> Result<T> {
        Ok(self.optional(name, rule)?.unwrap_or_else(|| {
            self.resolved.values.push((name, default.to_string()));
            default
        }))
    }

    pub(super) fn optional<T: FromStr + Display>(
        &mut self,
        name: &'static str,
        rule: &str,
    ) -> Result<Option<T>> {
        let given = self.take(name, rule)?;
        self.resolved.left_out.extend(given.is_none().then_some(name));
        let setting = self.defaults.iter().find(|(setting, _)| *setting == name);
        let value = given.or_else(|| setting?.1.parse().ok());
        self.resolved.values.extend(value.as_ref().map(|value: &T| (name, value.to_string())));
        Ok(value)
    }

    /// Only what the expression gives, and without a place in the printed form.
    pub(super) fn take<T: FromStr>(&mut self, name: &'static str, rule: &str) -> Result<Option<T>> {
        self.asked.push(name);
        let Some(position) = self.given.iter().position(|(given, _)| given == name) else { return Ok(None) };
        let (_, value) = self.given.remove(position);
        value.parse().map(Some).map_err(|_| Error::setting(name, format!("must be {rule}, not {value}")))
    }

    /// Refuses any argument that was not read.
    pub(super) fn finish(self) -> Result<Resolved> {
        let Some((name, _)) = self.given.first() else { return Ok(self.resolved) };
        Err(refusal(if self.asked.contains(&name.as_str()) {
            format!("gives {} its {name} twice", self.kernel)
        } else {
            format!("{} has no setting {name}; it has: {}", self.kernel, self.asked.join(", "))
        }))
    }
}

pub(super) fn refusal(cause: impl Display) -> Error {
    Error::setting("the kernel", cause)
}
