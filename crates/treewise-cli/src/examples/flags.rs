//! The flags that `gram` and `train` share.

use std::path::PathBuf;

use clap::Args;
use treewise_core::example::{Example, Marking};
use treewise_core::format::{Columns, read_word_list};
use treewise_learn::kernel::{CompositeKernel, KernelSettings};

use crate::failure::{Outcome, caution};
use crate::input::FileFlags;
use crate::settings::Flags;
use crate::values::leaked;

pub(super) const KERNEL: &str = "Kernel";
pub(super) const DATA: &str = "Data";

impl Flags<KernelSettings> {
    /// Warns of `--lambda` and `--mu`, if given, and of `--view` where no `--kernel` heeds them.
    pub(super) fn warn_of_idle(&self, settings: &KernelSettings, examples: &[Example]) {
        let (lambda, mu) = (self.has("lambda"), self.has("mu"));
        if !lambda && !mu && settings.views.is_empty() {
            return;
        }
        let mut expressions = self.values("kernel");
        if expressions.is_empty() {
            expressions.push(settings.expression.clone());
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
            ("--view", !settings.views.is_empty() && !settings.views.iter().any(is_read)),
        ];
        for (flag, _) in flags.iter().filter(|(_, is_idle)| *is_idle) {
            caution(format_args!("{flag} is without effect: the kernel has no use for it, or sets its own"));
        }
    }

    /// A flag that is given, and that no part of `kernel` has taken.
    pub(super) fn unused_by(&self, kernel: &CompositeKernel) -> Option<String> {
        let flags = [
            ("max_height", "height"),
            ("cap", "cap"),
            ("word_vectors", "vectors"),
            ("threshold", "threshold"),
        ];
        let unused = flags.iter().find(|(id, argument)| self.has(id) && !kernel.has_argument(argument));
        unused.map(|(id, _)| format!("--{}", id.replace('_', "-")))
    }
}

#[derive(Args)]
pub(super) struct MarkingFlags {
    /// Mark the nodes above the words that two trees share: one view with two trees, or two views
    #[arg(long, value_delimiter = ',', value_name = "NAME,...", help_heading = DATA)]
    mark: Vec<String>,
    /// How many nodes above a shared word to mark
    #[arg(long, value_name = "N", requires = "mark", help_heading = DATA)]
    #[arg(default_value = leaked(Marking::new(Vec::new()).levels.to_string()))]
    mark_levels: std::num::NonZeroUsize,
    /// A file of words that are never marked
    #[arg(long, value_name = "FILE", requires = "mark", help_heading = DATA)]
    stop_words: Option<PathBuf>,
}

impl MarkingFlags {
    pub(super) fn columns(&self, files: &FileFlags) -> Outcome<Columns> {
        let (mut columns, mut marking) = (Columns::default(), Marking::new(self.mark.clone()));
        marking.levels = self.mark_levels.get();
        let stop_words = self.stop_words.as_deref().map(|path| read_word_list(files.input(path)));
        marking.stop_words = stop_words.transpose()?.unwrap_or_default();
        columns.marking = (!self.mark.is_empty()).then_some(marking);
        Ok(columns)
    }
}
