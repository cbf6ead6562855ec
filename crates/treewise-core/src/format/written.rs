//! What may be written under which name, and over which file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{Format, ending};
use crate::{Error, Result};

/// Endings that promise a format, besides those of the formats that are read.
const PROMISING: [&str; 42] = [
    "7z", "arrow", "bz2", "conll", "doc", "docx", "dta", "eps", "feather", "gif", "h5", "hdf5", "htm",
    "html", "jpeg", "jpg", "mat", "npy", "npz", "odt", "onnx", "parquet", "pdf", "pickle", "pkl", "png",
    "rda", "rdata", "rds", "rtf", "sav", "sto", "svg", "tar", "tex", "tgz", "tikz", "xls", "xml", "xz",
    "yaml", "zip",
];

/// A kind of output, and which of the endings that promise a format are true of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Written {
    what: &'static str,
    endings: &'static [&'static str],
    /// Also those of a format that is read.
    format: Option<Format>,
}

impl Written {
    pub const MODEL: Self = Self::new("a model", &["model"], None);
    /// One on a line, which is also a column between tabs.
    pub const TREES: Self = Self::new("bracketed trees", &["mrg", "tsv"], Some(Format::Brackets));
    pub const CONLLU: Self = Self::new("CoNLL-U", &["conllu", "conll"], Some(Format::Conllu));
    pub const TEXT: Self = Self::new("lines of text", &["txt", "tsv"], None);
    pub const NUMBERS: Self = Self::new("a column of numbers", &["txt", "tsv", "csv"], None);
    /// With the separator that its ending asks for.
    pub const TABLE: Self = Self::new("a table", &["tsv", "csv"], None);
    pub const TSV: Self = Self::new("a table with tabs", &["tsv"], None);
    pub const CSV: Self = Self::new("a table with commas", &["csv"], None);
    pub const JSON: Self = Self::new("one value in JSON", &["json"], None);
    pub const JSON_LINES: Self = Self::new("JSON Lines", &["jsonl"], Some(Format::Jsonl));
    pub const SVM_LIGHT: Self = Self::new("in SVM-Light-TK's format", &["dat"], Some(Format::SvmLight));
    pub const TREC_RUN: Self = Self::new("a run for trec_eval", &["run"], None);
    pub const GRAMMAR: Self = Self::new("a grammar", &["pcfg"], None);
    pub const STRUCTURES: Self = Self::new("in dot-bracket notation", &["dbn"], None);
    pub const PAGE: Self = Self::new("a web page", &["html", "htm"], None);
    pub const SVG: Self = Self::new("SVG", &["svg", "xml"], None);
    pub const TIKZ: Self = Self::new("TikZ", &["tex", "tikz"], None);
    pub const NPY: Self = Self::new("NumPy's format", &["npy"], None);

    const fn new(what: &'static str, endings: &'static [&'static str], format: Option<Format>) -> Self {
        Self { what, endings, format }
    }

    /// Refuses a name whose ending promises another format. One such as `.txt` or `.out` promises none.
    pub fn check_ending(self, path: &Path) -> Result<()> {
        let last = path.extension().map(|ending| ending.to_string_lossy().to_lowercase());
        let compression = last.filter(|last| self == Self::MODEL && matches!(&**last, "gz" | "zst"));
        let is_false = |ending: &String| {
            let promises = match Format::of_path(path) {
                None => PROMISING.contains(&&**ending),
                format => format != self.format,
            };
            promises && !self.endings.contains(&&**ending)
        };
        let Some(ending) = compression.or(ending(path).filter(is_false)) else { return Ok(()) };
        let (what, usual) = (self.what, self.endings[0]);
        Err(refusal(path, format!("this output is {what}, and no .{ending} file; end its name in .{usual}")))
    }
}

/// A model replaces only a model, and only a model replaces one: a slip in the order of the arguments, or a
/// shell's `*`, would cost the data or the training. `target` is the file that `path` leads to.
pub(super) fn check_replacement(path: &Path, target: &Path, is_model: bool) -> Result<()> {
    let mut head = Vec::new();
    let read = File::open(target).and_then(|file| file.take(64).read_to_end(&mut head));
    if !target.exists() || matches!(read, Ok(0)) || starts_as_model(&head) == is_model {
        return Ok(());
    }
    let cause = match is_model {
        true => "it holds something else than a model, and a model replaces only a model",
        false => "it holds a model, and only a model replaces one",
    };
    Err(refusal(path, format!("{cause}; give another name, or delete it first")))
}

/// Ours, or SVM-Light's.
fn starts_as_model(head: &[u8]) -> bool {
    head.get(8..).is_some_and(|header| header.starts_with(br#"{"__metadata__":{"treewise""#))
        || head.starts_with(b"SVM-light Version")
}

fn refusal(path: &Path, cause: String) -> Error {
    Error::file(path, format!("cannot be written: {cause}"))
}
