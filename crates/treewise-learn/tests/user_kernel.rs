//! A kernel that a program defines, with only its pairwise value.

use treewise_core::example::Example;
use treewise_core::tree::Tree;
use treewise_core::{Error, Progress, Result};
use treewise_learn::kernel::{GramMatrix, Kernel, KernelSettings, SubsetTreeKernel};
use treewise_learn::learn::{Learner, PredictorSettings, Task};
use treewise_testing::{assert_all_close, labelled_sample};

use crate::common::gram;

/// `sst` without its index and its fragments.
struct Plain(SubsetTreeKernel);

impl Kernel for Plain {
    type Prepared = <SubsetTreeKernel as Kernel>::Prepared;

    fn prepare(&self, tree: &Tree) -> Self::Prepared {
        self.0.prepare(tree)
    }

    fn evaluate(&self, first: &Self::Prepared, second: &Self::Prepared) -> Result<f64> {
        self.0.evaluate(first, second)
    }
}

/// Fails on two trees of different sizes, and is `value` otherwise.
struct Fussy {
    value: f64,
}

impl Kernel for Fussy {
    type Prepared = usize;

    fn prepare(&self, tree: &Tree) -> usize {
        tree.node_count()
    }

    fn evaluate(&self, first: &usize, second: &usize) -> Result<f64> {
        if first == second { Ok(self.value.exp()) } else { Err(Error::Data("the sizes differ".into())) }
    }
}

fn settings(expression: &str) -> KernelSettings {
    let mut settings = KernelSettings::new(expression);
    settings
        .define("plain", |arguments| {
            SubsetTreeKernel::new(arguments.decay("lambda")?, arguments.count("height")?).map(Plain)
        })
        .unwrap();
    settings.define("fussy", |arguments| Ok(Fussy { value: arguments.number("log", 0.0)? })).unwrap();
    settings
}

fn sample() -> Vec<Example> {
    labelled_sample(12, |_, number| (number % 2).to_string())
}

fn defined_gram(expression: &str) -> Result<Vec<f64>> {
    GramMatrix::square(&settings(expression).build(&sample())?, &sample())?.to_vec(&Progress::new())
}

#[test]
fn it_has_the_values_of_the_indexed_kernel_in_any_expression() {
    for expression in ["K", "norm(2*K(lambda=0.7, normalize=false) + st)^2", "K(height=2, lists=all) * pt"] {
        let expected = gram(&expression.replace('K', "sst"), &sample()).unwrap();
        assert_all_close(&defined_gram(&expression.replace('K', "plain")).unwrap(), &expected);
    }
}

#[test]
fn it_takes_its_defaults_from_the_settings_and_shows_them() {
    let mut settings = settings("plain + fussy");
    (settings.lambda, settings.max_height) = (0.3, Some(2));
    let kernel = settings.build(&sample()).unwrap();
    assert_eq!(kernel.to_string(), "plain(tree, lambda=0.3, height=2) + fussy(tree, log=0)");
}

#[test]
fn its_faults_are_reported() {
    for (expression, cause) in [
        ("fussy", "the sizes differ"),
        ("fussy(log=1000)", "test:1:1: a kernel's value overflows"),
        ("plain(mu=1)", "plain has no setting mu; it has: lambda, height,"),
        ("other", "plain"),
    ] {
        let error = defined_gram(expression).unwrap_err().to_string();
        assert!(error.contains(cause), "{expression}: {error}");
    }
    for name in ["sst", "base", "norm", "Upper", "two words", "1st", ""] {
        assert!(settings("sst").define(name, |_| Ok(Fussy { value: 0.0 })).is_err(), "{name}");
    }
}

#[test]
fn its_model_predicts_has_no_fragments_and_leaves_an_older_file_whole() {
    let (examples, progress) = (sample(), Progress::new());
    let [built_in, defined] = ["sst", "plain"].map(|expression| {
        let mut training = PredictorSettings::new(Task::Classify, Learner::Ridge);
        training.kernel = settings(expression);
        training.fit(&examples, None, &progress).unwrap().0
    });
    let [expected, found] =
        [&built_in, &defined].map(|model| model.predict(&examples, &progress).unwrap().scores().concat());
    assert_all_close(&found, &expected);

    let [with, without] = [&built_in, &defined].map(|model| model.explain(3, &progress).unwrap().remove(0));
    assert_eq!((with.fragments.len(), with.note()), (3, None));
    assert!(without.fragments.is_empty() && without.note().unwrap().contains("plain"));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    built_in.save(&path).unwrap();
    let older = std::fs::read(&path).unwrap();
    assert!(defined.save(&path).unwrap_err().to_string().contains("a program defined the kernel plain"));
    assert_eq!(std::fs::read(&path).unwrap(), older);
}
