//! Examples from a corpus as it lies: labels from roots and folders, groups from files, and clean-up.

use std::path::Path;

use super::{Columns, Dataset, LabelFrom};
use crate::example::{Example, Item, parse_number, top_phrase};
use crate::format::input::ToInput;
use crate::{Fault, Result, parallel};

/// The names of the folders around a file, from the nearest out, or from `path` itself if that is one.
pub fn folder_names(path: &Path) -> Vec<String> {
    let whole = path.canonicalize().unwrap_or_default();
    // A link keeps its own name.
    let named =
        std::path::absolute(path).ok().filter(|path| path.components().all(|part| part.as_os_str() != ".."));
    let path = named.filter(|_| whole.exists()).unwrap_or(whole);
    let folders = path.ancestors().skip(usize::from(!path.is_dir()));
    folders.filter_map(|folder| Some(folder.file_name()?.to_string_lossy().into_owned())).collect()
}

/// Gives the examples of each file the label that `label_of` finds for its path.
pub fn label_by_file(examples: &mut [Example], label_of: impl Fn(&Path) -> Option<String>) {
    for own in examples.chunk_by_mut(|first, second| first.place.source == second.place.source) {
        let label = label_of(Path::new(&*own[0].place.source));
        own.iter_mut().for_each(|example| example.label.clone_from(&label));
    }
}

impl Columns {
    /// Whether `label` stands for none.
    #[doc(hidden)]
    pub fn ignores(&self, label: &str) -> bool {
        let is_same = |ignored: &String| {
            ignored == label
                || parse_number(ignored).is_some_and(|number| parse_number(label) == Some(number))
        };
        self.ignore_label.as_ref().is_some_and(is_same)
    }

    /// Labels and groups the `examples` that were read from `paths` by where they lie. Of several folders, each names
    /// all that is under it.
    #[doc(hidden)]
    pub fn settle_by_places(&self, examples: &mut [Example], paths: &[impl ToInput]) {
        let by_folder = self.label_from == Some(LabelFrom::Folder);
        if by_folder {
            let given =
                Vec::from_iter(paths.iter().map(|path| path.to_input().path).filter(|_| paths.len() > 1));
            label_by_file(examples, |file| {
                let path = given
                    .iter()
                    .map(|path| &**path)
                    .filter(|path| file.starts_with(path))
                    .max()
                    .unwrap_or(file);
                folder_names(path).into_iter().next()
            });
        }
        if self.group.as_deref().map_or(by_folder, |group| group == "file") {
            examples.iter_mut().for_each(|example| example.group = Some(example.place.source.clone()));
        }
    }

    /// Takes the label from the root of the example's first tree, if it is there.
    pub(super) fn label_by_root(&self, example: &mut Example) -> Result<(), Fault> {
        if matches!(self.label_from, Some(LabelFrom::Root | LabelFrom::Nodes)) {
            let tree = example.views.iter().flat_map(|view| &view.items).find_map(Item::tree);
            let tree = tree.ok_or_else(|| example.lacks("tree, whose root has the label"))?;
            example.label = Some(top_phrase(tree).label().to_string());
        }
        Ok(())
    }
}

impl Dataset {
    /// An example whose only trees have no words is left out.
    pub(super) fn clean(&mut self) {
        let kept = parallel::map(&mut self.examples, |example| {
            let (mut trees, mut wordless) = (0, 0);
            for item in example.views.iter_mut().flat_map(|view| &mut view.items) {
                let Item::Tree(tree) = item else { continue };
                *item = tree.cleaned().map_or(Item::Empty, Item::Tree);
                (trees, wordless) = (trees + 1, wordless + usize::from(*item == Item::Empty));
            }
            trees == 0 || wordless < trees
        });
        let mut kept = kept.into_iter();
        self.keep("trees left out because they hold no words", |_| kept.next() == Some(true));
    }

    /// Takes away the labels that stand for none, and for training their examples too.
    pub(super) fn ignore_labels(&mut self, columns: &Columns) {
        let is_ignored =
            |example: &Example| example.label.as_deref().is_some_and(|label| columns.ignores(label));
        if columns.is_for_model {
            self.examples
                .iter_mut()
                .filter(|example| is_ignored(example))
                .for_each(|example| example.label = None);
        } else {
            self.keep("examples left out because their label is ignored", |example| !is_ignored(example));
        }
    }

    fn keep(&mut self, note: &str, keeps: impl FnMut(&Example) -> bool) {
        let before = self.examples.len();
        self.examples.retain(keeps);
        let dropped = before - self.examples.len();
        self.notes.extend((dropped > 0).then(|| format!("{note}: {dropped}")));
    }
}
