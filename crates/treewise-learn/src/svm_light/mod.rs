//! SVM-Light-TK's options and model files, for scripts that were written for it.

mod file;
mod options;
mod warnings;

pub use file::Model;
pub use options::Options;
use treewise_core::example::{Example, Item, TREES, VECTORS, parse_number};
use treewise_core::format::{OnMalformed, ToInput, read_svm_light, read_text_bytewise};
use treewise_core::score::mean;
use treewise_core::{Error, Place, Progress, Result};

use crate::kernel::{GramMatrix, memory_for_speed, square};
use crate::learn::dual::{KernelMachine, Rows};
use crate::learn::{ClassWeights, Learner, Order, PredictorSettings, Targets, Task};

/// Reads a file of examples, each with a number as its label.
pub fn read_examples(path: impl ToInput) -> Result<Vec<Example>> {
    let input = path.to_input();
    let text = read_text_bytewise(&input)?;
    let examples = examples_in(&text.content, &Place::new(text.name, 1))?;
    if examples.is_empty() {
        return Err(Error::file(&input.path, "this file holds no examples"));
    }
    Ok(examples)
}

fn examples_in(text: &str, start: &Place) -> Result<Vec<Example>> {
    let mut examples = OnMalformed::Stop.sift(read_svm_light(text, start), &mut Vec::new())?;
    for example in &mut examples {
        label_of(example)?;
        // A line without trees adds nothing to their kernel.
        example.add(TREES, []);
    }
    Ok(examples)
}

/// The number at the start of an example's line.
pub fn label_of(example: &Example) -> Result<f64> {
    let label = example.label.as_deref().and_then(parse_number);
    label.ok_or_else(|| example.fault("the label is not a number").into())
}

impl Options {
    /// Trains as `svm_learn` does. Also returns C, which by default comes from the examples.
    pub fn fit(&self, examples: &[Example], progress: &Progress) -> Result<(Model, f64)> {
        let mut examples = self.adapted(examples);
        if let Some(example) = examples.iter().find(|example| features(example).any(|feature| feature == 0)) {
            let cause = "SVM-Light-TK's models number their features from 1, and here is a feature 0; \
                         add 1 to each, or use `train`";
            return Err(example.fault(cause).into());
        }
        for example in examples.iter_mut().filter(|_| self.task == Task::Classify) {
            let label = label_of(example)?;
            if label == 0.0 {
                let cause = "the label 0 asks for transduction, which is not supported; use -1 and 1";
                return Err(example.fault(cause).into());
            }
            example.label = Some(label.signum().to_string());
        }
        let (targets, kernel) = (Targets::for_training(self.task, &examples)?, self.kernel()?);
        let gram = GramMatrix::square(&kernel, &examples)?;
        let mut settings = PredictorSettings::new(self.task, Learner::Svm);
        settings.cost = if self.cost > 0.0 { self.cost } else { self.default_cost(&gram, &examples) };
        (settings.epsilon, settings.tolerance, settings.bias) = (Some(self.tube), self.tolerance, self.bias);
        settings.order = Order::Full;
        if self.cache_bytes > memory_for_speed() {
            settings.memory = self.cache_bytes;
        }
        let factor = self.positive_factor;
        if factor != 1.0 {
            Error::check(self.task == Task::Classify, "-j", "1 outside classification", factor)?;
            settings.class_weights = ClassWeights::Given(vec![("1".into(), factor)]);
        }
        settings.check()?;
        let decisions = settings.decide(&targets, &Rows::new(&gram, settings.memory, progress)?)?;
        let machine = KernelMachine::of_weighed(&kernel, &examples, decisions)?;
        let (highest_feature, trained_on) =
            (examples.iter().flat_map(features).max().unwrap_or(0), examples.len());
        Ok((Model { options: self.clone(), highest_feature, trained_on, machine }, settings.cost))
    }

    /// The inverse square of the examples' mean distance from an empty one.
    fn default_cost(&self, gram: &GramMatrix, examples: &[Example]) -> f64 {
        let squared_distance = |item: usize| {
            let items = examples[item].view(VECTORS).unwrap_or_default();
            let (Some(kernel), [Item::Vector(vector), ..]) = (self.plain_kernel(), items) else {
                return gram.diagonal(item);
            };
            gram.diagonal(item) - 2.0 * kernel.value(0.0, square(vector)) + kernel.value(0.0, 0.0)
        };
        let distance = mean((0..gram.size()).map(|item| squared_distance(item).max(0.0).sqrt()));
        if distance > 0.0 { distance.powi(-2) } else { 1.0 }
    }

    /// The plain vector kernels see one vector of each example, if only an empty one, and no trees. The tree
    /// kernels compare words by their bytes.
    fn adapted(&self, examples: &[Example]) -> Vec<Example> {
        let mut examples = examples.to_vec();
        for item in
            examples.iter_mut().flat_map(|example| &mut example.views).flat_map(|view| &mut view.items)
        {
            if let Item::Tree(tree) = item {
                *tree = tree.verbatim();
            }
        }
        for example in examples.iter_mut().filter(|_| self.plain_kernel().is_some()) {
            let first = example.view(VECTORS).unwrap_or_default().first().cloned();
            example.views.clear();
            example.add(VECTORS, [first.unwrap_or(Item::Vector(Vec::new()))]);
        }
        for view in examples.iter_mut().flat_map(|example| &mut example.views) {
            view.items.truncate(self.items_in_use(view));
        }
        examples
    }
}

fn features(example: &Example) -> impl Iterator<Item = u64> {
    let items = example.view(VECTORS).unwrap_or_default().iter();
    let features = items.flat_map(|item| if let Item::Vector(vector) = item { &vector[..] } else { &[] });
    features.filter_map(|(name, _)| name.as_str().parse().ok())
}

impl Model {
    pub fn support_size(&self) -> usize {
        self.machine.support.len()
    }

    /// The score of each example, as `svm_classify` gives it.
    pub fn scores(&self, examples: &[Example], progress: &Progress) -> Result<Vec<f64>> {
        Ok(self.machine.decision_values(&self.options.adapted(examples), progress)?.concat())
    }
}
