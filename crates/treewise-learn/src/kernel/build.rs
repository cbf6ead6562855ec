//! From a kernel expression and its defaults to a kernel.

use std::sync::Arc;

use treewise_core::example::{Example, Item, listed, view_names};
use treewise_core::format::Encoding;
use treewise_core::settings::DECAY;
use treewise_core::tree::Label;
use treewise_core::{Error, Result};

use super::arguments::{Arguments, COUNT, refusal};
use super::encoded::{SENTENCE, source_of};
use super::syntax::{Call, is_kernel_name, parse};
use super::table::{construct, is_built_in, tree};
use super::term::{Base, Lists, Term};
use super::{CompositeKernel, Kernel, KernelSettings};

impl KernelSettings {
    /// Lets the expression name a tree kernel of your own, which `constructor` makes from its arguments.
    ///
    /// It works wherever the built-in ones do, but a file cannot hold its code: a model that uses it
    /// refuses to be saved.
    pub fn define<K: Kernel + Send + 'static>(
        &mut self,
        name: &str,
        constructor: impl Fn(&mut Arguments<'_>) -> Result<K> + Send + Sync + 'static,
    ) -> Result<()> {
        let rule = "a word in lower case that expressions do not use yet";
        Error::check(is_kernel_name(name) && !is_built_in(name), "a kernel's name", rule, name)?;
        let constructor = move |arguments: &mut Arguments<'_>| constructor(arguments).map(tree);
        self.resources.kernels.insert(name.into(), Arc::new(constructor));
        Ok(())
    }

    /// An error if the expression is malformed or a value is out of range.
    pub fn check(&self) -> Result<()> {
        self.terms().map(drop)
    }

    /// As the expression has them, so some may lack a view.
    pub(crate) fn terms(&self) -> Result<Vec<Term>> {
        parse(&self.expression, |call| Ok(vec![self.term(call)?])).map(|(_, terms)| terms)
    }

    /// The kernel, with a view of `examples` for each part of the expression.
    pub fn build(&self, examples: &[Example]) -> Result<CompositeKernel> {
        let all = view_names(examples, |_| true);
        let is_missing = |name: &&String| !all.iter().any(|view| view.as_str().eq_ignore_ascii_case(name));
        if let Some(name) = self.views.iter().find(is_missing) {
            let all = listed(&all);
            return Err(Error::Data(format!("no example has a view {name:?}; the views are: {all}")));
        }
        let (formula, terms) = parse(&self.expression, |call| self.with_views(self.term(call)?, examples))?;
        Ok(CompositeKernel { formula, terms })
    }

    fn with_views(&self, term: Term, examples: &[Example]) -> Result<Vec<Term>> {
        if !term.view.is_empty() || matches!(term.base, Base::Score) {
            return Ok(vec![term]);
        }
        let mut usable = view_names(examples, |item| term.base.accepts(item));
        let mut suited = view_names(examples, |item| term.base.suits(item));
        // A vector kernel reads an encoded view through the vector of its sentence.
        let encoded = view_names(examples, |item| matches!(item, Item::Encoded(_)) && term.base.suits(item));
        let stands_for =
            |view: &Label| encoded.iter().any(|own| own != view && source_of(own.as_str()) == view.as_str());
        let is_read = |view: &Label| {
            !stands_for(view) && (!encoded.contains(view) || view.as_str().ends_with(SENTENCE))
        };
        [&mut usable, &mut suited].into_iter().for_each(|names| names.retain(is_read));
        if suited.is_empty() && matches!(term.base, Base::Spectrum { .. }) {
            suited = usable.clone();
        }
        let mut names = usable.clone();
        let asked =
            |view: &Label| if encoded.contains(view) { source_of(view.as_str()) } else { view.as_str() };
        names.retain(|view| self.views.iter().any(|name| asked(view).eq_ignore_ascii_case(name)));
        // A view that was asked for is never quietly swapped, unless another kernel may want it.
        if names.is_empty() && (self.views.is_empty() || self.expression.contains(['+', '*'])) {
            names = suited.clone();
        }
        if names.is_empty() {
            let (needed, asked) = (term.base.needs(), self.views.join(", "));
            let among = if self.views.is_empty() { "" } else { " among " };
            let advice = match &usable[..] {
                [] => format!("the examples have only: {}", listed(&view_names(examples, |_| true))),
                _ => format!("name one of: {}", listed(&usable)),
            };
            let cause =
                format!("the kernel needs a view with {needed}, and finds none{among}{asked}; {advice}");
            return Err(Error::Data(cause));
        }
        // Several columns of numbers make one vector.
        let are_columns = names.len() > 1 && names.iter().all(|name| !suited.contains(name));
        if matches!(term.base, Base::Vector(_)) && are_columns {
            let view = names.iter().map(|name| name.as_str()).collect::<Vec<_>>().join("+");
            return Ok(vec![Term { view, ..term }]);
        }
        Ok(names.iter().map(|name| Term { view: name.to_string(), ..term.clone() }).collect())
    }

    fn term(&self, Call { name, view, arguments, .. }: Call) -> Result<Term> {
        let load =
            |path: &str, encoding: Option<Encoding>| self.resources.load(path, encoding.or(self.encoding));
        let mut arguments = Arguments::new(&name, arguments, self.defaults(), &load);
        let base = construct(&name, &mut arguments, &self.resources.kernels)?;
        let lists = match (arguments.take::<String>("lists", "")?.as_deref(), arguments.take("slot", COUNT)?)
        {
            (None | Some("position"), None) => Lists::Position,
            (Some("all"), None) => Lists::All,
            (Some("preference"), None) => Lists::Preference,
            (None, Some(slot @ 1..)) => Lists::Slot(slot),
            _ => return Err(refusal("takes either lists=position, all or preference, or a slot from 1")),
        };
        let by_default = base.normalizes_by_default() && self.normalize;
        let normalize = arguments.take("normalize", "true or false")?.unwrap_or(by_default);
        let (arguments, view) = (arguments.finish()?, view.unwrap_or_default());
        let term = Term { arguments, lists, normalize, ..Term::new(&name, base, &view) };
        // A μ out of range is a mistake even beside a tree kernel that has no use for it.
        if matches!(term.base, Base::Tree(_)) && term.argument("mu").is_none() {
            DECAY.check("mu", self.mu)?;
        }
        Ok(term)
    }

    /// The settings under the names that they have as arguments.
    fn defaults(&self) -> Vec<(&'static str, String)> {
        let numbers =
            [("lambda", self.lambda), ("mu", self.mu), ("threshold", self.threshold), ("gamma", self.gamma)];
        let mut defaults = Vec::from(numbers.map(|(name, value)| (name, value.to_string())));
        defaults.extend(self.max_height.map(|height| ("height", height.to_string())));
        defaults.extend(self.cap.map(|cap| ("cap", cap.to_string())));
        defaults.extend(self.word_vectors.clone().map(|path| ("vectors", path)));
        defaults
            .extend((self.has_encoder && self.word_vectors.is_none()).then(|| ("contextual", "true".into())));
        // A model that names no cutoff is from when there was only this one.
        defaults.extend(self.resources.is_sealed.then(|| ("cutoff", "hard".into())));
        defaults
    }
}
