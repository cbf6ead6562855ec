//! SVM-Light-TK's model files: text, with a value on each line of the header.

use std::io::{self, Write};
use std::path::Path;

use treewise_core::example::parse_number;
use treewise_core::format::{read_text_bytewise, write_durably, write_svm_light};
use treewise_core::{Error, Fault, Place, Result};

use super::{Options, examples_in, label_of};
use crate::learn::dual::{Decision, KernelMachine};

/// Each version's first line, and the flags whose values follow it. Its readers go by position.
const VERSION_1_5: (&str, &str) = ("SVM-light Version V5.01-TK-1.5", "tdgsruLTCFSMNVWU");
const VERSION_1_2: (&str, &str) = ("SVM-light Version V5.01-TK-1.2", "tdgsruLTCFSDNVW");

/// A model as `svm_learn` writes it and `svm_classify` reads it.
pub struct Model {
    pub options: Options,
    pub(super) highest_feature: u64,
    pub(super) trained_on: usize,
    pub(super) machine: KernelMachine,
}

struct Header<'a> {
    rest: &'a str,
    /// Of the line that was read last.
    place: Place,
}

impl<'a> Header<'a> {
    fn fault(&self, cause: impl Into<String>) -> Error {
        Fault::at(self.place.clone(), cause).into()
    }

    fn value(&mut self) -> Result<&'a str> {
        self.place.line += 1;
        let (line, rest) =
            self.rest.split_once('\n').ok_or_else(|| self.fault("this model file is cut short"))?;
        self.rest = rest;
        Ok(line.split('#').next().unwrap_or_default().trim())
    }

    fn number(&mut self, what: &str) -> Result<f64> {
        parse_number(self.value()?).ok_or_else(|| self.fault(format!("expected {what}")))
    }

    fn options(&mut self) -> Result<Options> {
        let first = self.value().unwrap_or_default();
        let version = [VERSION_1_5, VERSION_1_2].into_iter().find(|(name, _)| first.starts_with(name));
        let (_, flags) =
            version.ok_or_else(|| self.fault("this is not a model of SVM-Light-TK 1.2 or 1.5"))?;
        let mut options = Options::default();
        for flag in flags.chars() {
            let value = self.value()?;
            if flag == 'F' && flags.contains('D') && value != "1" {
                return Err(self.fault(format!("version 1.2's -F {value} is not supported")));
            }
            // Only a user's own kernel reads -u.
            if flag != 'u' {
                options.set(flag, value).map_err(|cause| self.fault(cause.to_string()))?;
            }
            if flag == 'D' && options.tree_kernel == 0 && options.plain_kernel().is_none() {
                return Err(self.fault(
                    "version 1.2's -D 0 kernel counts unequal subtrees, and is not supported; train again",
                ));
            }
        }
        Ok(options)
    }
}

impl Model {
    /// Reads a model of version 1.5 or 1.2.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let text = read_text_bytewise(path).map_err(|error| match error {
            Error::File { cause, .. } if cause.contains("a model file") => {
                Error::file(path, "this is not a model of SVM-Light-TK; one from `train` is for `predict`")
            }
            error => error,
        })?;
        let mut header = Header { rest: &text.content, place: Place::new(text.name, 0) };
        let options = header.options()?;
        let kernel = options.kernel().map_err(|cause| Error::file(path, cause))?;
        let highest_feature = header.number("the highest feature")? as u64;
        let trained_on = header.number("the number of examples")? as usize;
        let promised = header.number("the number of support vectors")? - 1.0;
        let threshold = header.number("the threshold")?;
        header.place.line += 1;
        let last_marker = if header.rest.contains("|EV|") { "|EV|" } else { "|ET|" };
        if !text.content.ends_with('\n') && !text.content.trim_end().ends_with(last_marker) {
            return Err(Error::file(path, "this model file is cut short"));
        }
        let support = options.adapted(&examples_in(header.rest, &header.place)?);
        if support.len() as f64 != promised {
            let cause =
                format!("this model promises {promised} support vectors, and holds {}", support.len());
            return Err(Error::file(path, cause));
        }
        let decision = Decision::new(&support.iter().map(label_of).collect::<Result<Vec<_>>>()?, -threshold);
        let machine = KernelMachine::new(&kernel, support, vec![decision])?;
        Ok(Self { options, highest_feature, trained_on, machine })
    }

    /// Writes the model as version 1.5 does. If that fails, an older file at `path` stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_durably(path.as_ref(), |out| self.write(out))
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let (options, decision) = (&self.options, &self.machine.decisions[0]);
        writeln!(out, "{}\n{} # kernel type", VERSION_1_5.0, options.kernel_type)?;
        let values: [&dyn std::fmt::Display; 15] = [
            &options.degree,
            &options.gamma,
            &options.scale,
            &options.offset,
            &"empty",
            &options.lambda,
            &options.tree_weight,
            &options.combination,
            &options.tree_kernel,
            &options.vector_kernel,
            &options.mu,
            &options.normalization,
            &options.vector_lists,
            &options.tree_lists,
            &0,
        ];
        for (value, flag) in values.iter().zip(VERSION_1_5.1.chars().skip(1)) {
            writeln!(out, "{value}{}# kernel parameter -{flag} ", if flag == 'u' { "" } else { " " })?;
        }
        writeln!(out, "{} # highest feature index ", self.highest_feature)?;
        writeln!(out, "{} # number of training documents ", self.trained_on)?;
        writeln!(out, "{} # number of support vectors plus 1 ", decision.items.len() + 1)?;
        let threshold = 0.0 - decision.bias;
        writeln!(out, "{threshold} # threshold b, each following line is a SV (starting with alpha*y)")?;
        for (item, coefficient) in decision.coefficients() {
            write!(out, "{coefficient}")?;
            write_svm_light(&self.machine.support[item], out)?;
        }
        Ok(())
    }
}
