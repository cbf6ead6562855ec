//! The flags of `gram` and `similar`, which compare one set of examples with itself or with another.

use std::path::PathBuf;
use std::slice;

use clap::Args;
use treewise_core::example::Example;
use treewise_core::format::Dataset;
use treewise_core::parallel;
use treewise_learn::kernel::{CompositeKernel, KernelSettings};

use super::flags::{KERNEL, MarkingFlags};
use crate::failure::{Failure, Outcome, note};
use crate::input::Reading;
use crate::settings::Flags;

#[derive(Args)]
pub(super) struct Comparing {
    /// Remove metadata, empty elements, function tags and the root wrapper
    #[arg(long)]
    clean: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten, next_help_heading = KERNEL)]
    pub(super) flags: Flags<KernelSettings>,
    #[command(flatten)]
    marking: MarkingFlags,
}

impl Comparing {
    pub(super) fn settings(&self) -> Outcome<KernelSettings> {
        let mut settings = self.flags.settings()?;
        settings.encoding = self.reading.files.encoding();
        Ok(settings)
    }

    /// The kernel and each set. The command has its `own` use for one of the kernel's flags, or for none.
    pub(super) fn read(
        &self,
        settings: &KernelSettings,
        (first, second): (&PathBuf, &Option<PathBuf>),
        own: &str,
    ) -> Outcome<(CompositeKernel, Vec<Vec<Example>>)> {
        let (mut columns, on_malformed) =
            (self.marking.columns(&self.reading.files)?, self.reading.on_malformed());
        (columns.is_unranked, columns.clean) = (true, self.clean);
        let paths: Vec<&[PathBuf]> = [first].into_iter().chain(second).map(slice::from_ref).collect();
        let read = parallel::map(&paths, |path| {
            Dataset::read(&self.reading.files.inputs(path), &columns, on_malformed)
        });
        let sets = paths.iter().zip(read).map(|(path, read)| self.reading.accept(path, read));
        let sets = sets.collect::<Outcome<Vec<_>>>()?;
        let kernel = settings.build(&sets[0])?;
        if let Some(flag) = self.flags.unused_by(&kernel).filter(|flag| flag != own) {
            return Err(Failure::Usage(format!("{flag} does not apply to the kernel {kernel}")));
        }
        self.flags.warn_of_idle(settings, &sets[0]);
        if sets[0][0].views.len() > 1 {
            note(format_args!("the kernel is {kernel}"));
        }
        Ok((kernel, sets))
    }
}
