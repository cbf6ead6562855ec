//! The flags of `train` that say what its data are.

use std::path::PathBuf;

use clap::Args;
use treewise_core::example::Example;
use treewise_core::format::{Columns, LabelFrom, Parsing};
use treewise_learn::learn::{PredictorSettings, Search};
use treewise_parse::parse_examples;

use super::flags::{DATA, MarkingFlags};
use crate::failure::{Outcome, note, refuse_if};
use crate::input::FileFlags;
use crate::progress::watch;
use crate::values::choice;

#[derive(Args)]
#[command(next_help_heading = DATA)]
pub(super) struct DataFlags {
    /// The label's column; in a KeLP file, a number's name or a class to tell from the rest
    #[arg(long, value_name = "NAME")]
    label: Option<String>,
    /// Where the labels are, in place of a column [default: folder, for several folders without labels]
    #[arg(long, value_name = "KIND", conflicts_with = "label", value_parser = choice::<LabelFrom>(true))]
    label_from: Option<LabelFrom>,
    /// A label that stands for none, as -1 does in the sentiment treebank of two classes
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    ignore_label: Option<String>,
    /// For ranking: the column that groups the candidates of one query
    #[arg(long, value_name = "NAME")]
    query: Option<String>,
    /// Keep the examples of each value of this column, or of each `file`, in one fold [default: file with labels from
    /// folders, or else none]
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
    /// The column of the ids, which predictions carry
    #[arg(long, value_name = "NAME")]
    id: Option<String>,
    /// The column that says how much each example counts
    #[arg(long, value_name = "NAME")]
    weight: Option<String>,
    /// The column, or the feature, with another system's score
    #[arg(long, value_name = "NAME")]
    base_score: Option<String>,
    /// Remove metadata, empty elements, function tags and the root wrapper
    #[arg(long)]
    clean: bool,
    /// Parse sentences with the most accurate English model; its encoder, of about 500 MB, is downloaded on first use
    #[arg(long)]
    accurate: bool,
    #[command(flatten)]
    marking: MarkingFlags,
}

impl DataFlags {
    /// Those that an `earlier` model has settled stay.
    pub(super) fn columns(&self, earlier: Option<&Columns>, files: &FileFlags) -> Outcome<Columns> {
        let mut columns = self.marking.columns(files)?;
        (columns.label, columns.query) = (self.label.clone(), self.query.clone());
        (columns.id, columns.base_score) = (self.id.clone(), self.base_score.clone());
        (columns.label_from, columns.ignore_label, columns.clean) =
            (self.label_from, self.ignore_label.clone(), self.clean);
        columns.parsing = Some(Parsing { views: Vec::new(), accurate: self.accurate });
        let mut columns = earlier.cloned().unwrap_or(columns);
        (columns.group, columns.weight) = (self.group.clone(), self.weight.clone());
        Ok(columns)
    }

    /// Takes the labels from the folders at `paths`, if nothing else gives any.
    pub(super) fn find_labels(&self, columns: &mut Columns, examples: &mut [Example], paths: &[PathBuf]) {
        let has_label = |label: &str| examples.iter().any(|example| example.label.as_deref() == Some(label));
        if columns.label_from.is_some()
            && self.ignore_label.is_none()
            && ["-1", "0", "1"].into_iter().all(has_label)
        {
            note("-1 is taken as a class; if it stands for no label, give --ignore-label -1");
        }
        if examples.iter().any(|example| example.label.is_some()) {
            return;
        } else if self.label.is_none() && paths.len() > 1 && paths.iter().all(|path| path.is_dir()) {
            columns.label_from = Some(LabelFrom::Folder);
            return columns.settle_by_places(examples, paths);
        }
        note(
            "--label NAME says which column holds the label, and --label-from takes it from the trees or their folders",
        );
    }

    /// Says which views are to be parsed, if any.
    pub(super) fn find_texts(
        &self,
        settings: &mut PredictorSettings,
        search: Option<&Search>,
        examples: &[Example],
    ) -> Outcome {
        let views = settings.texts_to_parse(search, examples)?;
        refuse_if(
            self.accurate && views.is_empty(),
            "--accurate is for parsing sentences, and the learner needs none parsed",
        )?;
        if !views.is_empty() {
            note(format_args!("columns that are parsed as English: {}", views.join(", ")));
        }
        settings.columns.parsing = (!views.is_empty()).then_some(Parsing { views, accurate: self.accurate });
        Ok(())
    }
}

pub(super) fn parse(examples: &mut [Example], columns: &Columns) -> Outcome {
    Ok(watch("parsing", |progress| parse_examples(examples, columns, progress))?)
}
