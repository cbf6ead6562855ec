//! The flags that `gram` and `train` share.

use std::path::PathBuf;

use clap::Args;
use treewise_core::example::{Example, Marking};
use treewise_core::format::{Columns, read_word_list};
use treewise_learn::kernel::{CompositeKernel, KernelSettings};

use crate::failure::{Outcome, caution};
use crate::input::FileFlags;
use crate::values::parse_size;

pub(super) const KERNEL: &str = "Kernel";
pub(super) const DATA: &str = "Data";

#[derive(Args)]
pub(super) struct KernelFlags {
    /// The views (the named trees, vectors or columns of an example) for a kernel that names none [default: all that suit it, summed]
    #[arg(long, value_delimiter = ',', value_name = "NAME,...", help_heading = KERNEL)]
    pub(super) view: Vec<String>,
    /// Do not normalise the tree and sequence kernels
    #[arg(long, help_heading = KERNEL)]
    raw: bool,
    /// The most levels of productions in a fragment of sst and sst-leaves
    #[arg(long, value_name = "N", help_heading = KERNEL)]
    max_height: Option<usize>,
    /// The most children in a subsequence of pt and spt; SVM-Light-TK has 5
    #[arg(long, value_name = "N", help_heading = KERNEL)]
    cap: Option<usize>,
    /// For spt: a file of word2vec (text or binary), GloVe or fastText
    #[arg(long, value_name = "FILE", help_heading = KERNEL)]
    word_vectors: Option<PathBuf>,
    /// For spt: the cosine below which two words are unlike [default: 0]
    #[arg(long, value_name = "X", help_heading = KERNEL)]
    threshold: Option<f64>,
}

impl KernelFlags {
    pub(super) fn settings(&self, expression: &str, lambda: Option<f64>, mu: Option<f64>) -> KernelSettings {
        let mut settings = KernelSettings::new(expression);
        settings.lambda = lambda.unwrap_or(settings.lambda);
        settings.mu = mu.unwrap_or(settings.mu);
        settings.threshold = self.threshold.unwrap_or(settings.threshold);
        settings.views.clone_from(&self.view);
        settings.word_vectors = self.word_vectors.as_ref().map(|path| path.display().to_string());
        (settings.normalize, settings.max_height, settings.cap) = (!self.raw, self.max_height, self.cap);
        settings
    }

    /// Whether any is given but `--view`.
    pub(super) fn any_given(&self) -> bool {
        self.raw
            || self.max_height.or(self.cap).is_some()
            || self.word_vectors.is_some()
            || self.threshold.is_some()
    }

    /// Warns of `--lambda` and `--mu`, if given, and of `--view` where no kernel of the `expressions` heeds them.
    pub(super) fn warn_of_idle(
        &self,
        settings: &KernelSettings,
        expressions: &[String],
        (lambda, mu): (bool, bool),
        examples: &[Example],
    ) {
        if !lambda && !mu && self.view.is_empty() {
            return;
        }
        let build = |expression: &String| {
            let mut settings = settings.clone();
            settings.expression.clone_from(expression);
            settings.build(examples)
        };
        let Ok(kernels) = expressions.iter().map(build).collect::<Result<Vec<_>, _>>() else { return };
        let heeds = |name: &str| kernels.iter().any(|kernel| kernel.leaves_out(name));
        let is_read = |view: &String| kernels.iter().any(|kernel| kernel.uses(view));
        let flags = [
            ("--lambda", lambda && !heeds("lambda")),
            ("--mu", mu && !heeds("mu")),
            ("--view", !self.view.is_empty() && !self.view.iter().any(is_read)),
        ];
        for (flag, _) in flags.iter().filter(|(_, is_idle)| *is_idle) {
            caution(format_args!("{flag} is without effect: the kernel has no use for it, or sets its own"));
        }
    }

    /// A flag that is given, and that no part of `kernel` has taken.
    pub(super) fn unused_by(&self, kernel: &CompositeKernel) -> Option<&'static str> {
        let flags = [
            (self.max_height.is_some(), "--max-height", "height"),
            (self.cap.is_some(), "--cap", "cap"),
            (self.word_vectors.is_some(), "--word-vectors", "vectors"),
            (self.threshold.is_some(), "--threshold", "threshold"),
        ];
        flags
            .into_iter()
            .find(|(given, _, setting)| *given && !kernel.has_argument(setting))
            .map(|(_, flag, _)| flag)
    }
}

#[derive(Args)]
pub(super) struct MarkingFlags {
    /// Mark the nodes above the words that two trees share: one view with two trees, or two views
    #[arg(long, value_delimiter = ',', value_name = "NAME,...", help_heading = DATA)]
    mark: Vec<String>,
    /// How many nodes above a shared word to mark [default: 2]
    #[arg(long, value_name = "N", requires = "mark", help_heading = DATA)]
    mark_levels: Option<std::num::NonZeroUsize>,
    /// A file of words that are never marked
    #[arg(long, value_name = "FILE", requires = "mark", help_heading = DATA)]
    stop_words: Option<PathBuf>,
}

impl MarkingFlags {
    pub(super) fn columns(&self, files: &FileFlags) -> Outcome<Columns> {
        let (mut columns, mut marking) = (Columns::default(), Marking::new(self.mark.clone()));
        marking.levels = self.mark_levels.map_or(marking.levels, Into::into);
        let stop_words = self.stop_words.as_deref().map(|path| read_word_list(files.input(path)));
        marking.stop_words = stop_words.transpose()?.unwrap_or_default();
        columns.marking = (!self.mark.is_empty()).then_some(marking);
        Ok(columns)
    }
}

#[derive(Args)]
pub(super) struct Memory {
    /// The memory to stay within, such as 500MB or 8GB; a bare number is in MB
    #[arg(long = "memory", default_value = "2GB", value_name = "SIZE", value_parser = parse_size)]
    pub(super) bytes: usize,
}
