//! The trees of files, or their examples with cleaned trees, as lines to write.

use rustc_hash::FxHashMap;

use super::examples::{Columns, Dataset, Recognized, Rewriter};
use super::input::{Format, Text, ToInput, read_each};
use super::malformed::Parsed;
use super::placed::find_lemmas;
use super::treebank::{trees_of_file, trees_of_view};
use super::{Loaded, OnMalformed, PlacedTree, tree_to_json};
use crate::example::{Example, Item, view_names};
use crate::tree::Tree;
use crate::{Error, Fault, Result, parallel};

/// What is written for a tree.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Brackets,
    Words,
    Tags,
    Json,
}

/// Where examples are written whole.
#[derive(Clone, Copy)]
pub struct Whole {
    /// What the output's name promises.
    pub format: Option<Format>,
    pub separator: Option<u8>,
}

pub struct Conversion<'a> {
    pub view: Option<&'a str>,
    pub clean: bool,
    pub form: Form,
    /// With it, a file that holds more than trees keeps its format and all its columns.
    pub whole: Option<Whole>,
    pub on_malformed: OnMalformed,
}

/// The lines of one file. `None` stands for a tree without words.
struct Part {
    name: String,
    /// The format and the header of examples that are written whole.
    kind: Option<(Format, Option<String>)>,
    lines: Vec<Option<String>>,
}

impl Conversion<'_> {
    /// The lines to write, and `None` for each tree without words.
    pub fn lines(&self, paths: &[impl ToInput]) -> Result<Loaded<Option<String>>> {
        let Loaded { items: mut parts, skipped, notes } = read_each(paths, |file| self.part(file))?;
        parts.retain(|part| !part.lines.is_empty());
        if let Some(other) = parts.iter().find(|part| part.kind != parts[0].kind) {
            let cause = format!(
                "has another format or header than {}, so the two cannot go into one file",
                parts[0].name
            );
            return Err(Error::file(other.name.as_ref(), cause));
        }
        let fits_no_trees = |whole: Whole| {
            matches!(whole.format, Some(Format::Kelp | Format::SvmLight)) || whole.separator == Some(b',')
        };
        if let Some(part) =
            parts.first().filter(|part| part.kind.is_none() && self.whole.is_some_and(fits_no_trees))
        {
            let cause = "gives bare trees, and the output's name promises examples; end that name in .mrg";
            return Err(Error::file(part.name.as_ref(), cause));
        }
        let header = parts.first().and_then(|part| part.kind.clone()?.1);
        let items =
            header.into_iter().map(Some).chain(parts.into_iter().flat_map(|part| part.lines)).collect();
        Ok(Loaded { items, skipped, notes })
    }

    fn part(&self, file: &Text) -> Result<Loaded<Part>> {
        let recognized = Recognized::of(file)?;
        let format = match recognized {
            _ if matches!(self.form, Form::Words | Form::Tags) => None,
            Recognized::Brackets | Recognized::Table { holds_trees: false, .. } => None,
            Recognized::Conllu => self.whole.map(|_| Format::Conllu),
            Recognized::Json => Some(Format::Jsonl),
            Recognized::SvmLight => Some(Format::SvmLight),
            Recognized::Kelp => Some(Format::Kelp),
            Recognized::Table { .. } => Some(Format::Table),
        };
        let Some(format) = format else {
            return self.of_trees(file, trees_of_file(file, self.view, self.on_malformed)?);
        };
        let dataset = Dataset::of_text(file, &Columns::default(), self.on_malformed)?;
        let has_more = dataset.examples.iter().any(holds_more_than_a_tree);
        let can_stay = format != Format::Conllu && (has_more || format != Format::Jsonl);
        match self.whole {
            Some(whole) if can_stay && whole.format.is_none_or(|wanted| wanted == format) => {
                self.of_examples(file, dataset, (recognized, format), whole.separator)
            }
            Some(_) if has_more => {
                let cause = format!(
                    "holds more than trees, which cannot be carried from the format {format} to this output; \
                     --to brackets or --to json writes the trees alone"
                );
                Err(Error::file(file.name.as_ref().as_ref(), cause))
            }
            _ if format == Format::Conllu => {
                self.of_trees(file, trees_of_file(file, self.view, self.on_malformed)?)
            }
            _ => {
                let mut trees = trees_of_view(dataset, self.view)?;
                let note = "wrote the trees without the labels and other columns; --to examples keeps those";
                trees.notes.extend(has_more.then(|| format!("{}: {note}", file.name)));
                self.of_trees(file, trees)
            }
        }
    }

    fn of_trees(&self, file: &Text, trees: Loaded<PlacedTree>) -> Result<Loaded<Part>> {
        let Loaded { items, mut skipped, notes } = trees;
        let lines =
            self.on_malformed.sift(parallel::map(&items, |placed| self.line(placed)), &mut skipped)?;
        Ok(Loaded { items: vec![Part { name: file.name.to_string(), kind: None, lines }], skipped, notes })
    }

    fn line(&self, placed: &PlacedTree) -> Parsed<Option<String>> {
        let tree = || if self.clean { placed.cleaned() } else { Some(placed.tree.clone()) };
        Ok(match self.form {
            Form::Words => placed.syntax(true)?.as_ref().map(Tree::to_sentence),
            Form::Tags => placed.tag_tree()?.as_ref().map(Tree::to_sentence),
            Form::Brackets => tree().as_ref().map(Tree::to_string),
            Form::Json => tree().as_ref().map(tree_to_json),
        })
    }

    fn of_examples(
        &self,
        file: &Text,
        Dataset { examples, mut skipped, notes, .. }: Dataset,
        (recognized, format): (Recognized, Format),
        separator: Option<u8>,
    ) -> Result<Loaded<Part>> {
        let cleaned = if self.clean { self.cleaned_trees(&examples)? } else { FxHashMap::default() };
        let with_words = |example: Example| {
            let items = example.views.iter().flat_map(|view| &view.items);
            match items.filter_map(Item::tree).any(|tree| cleaned.get(tree) == Some(&None)) {
                true => Err(example
                    .fault("a tree of this example holds no words, so nothing is left of it after clean-up")),
                false => Ok(example),
            }
        };
        let examples = self.on_malformed.sift(examples.into_iter().map(with_words), &mut skipped)?;
        let changes = cleaned.into_iter().filter_map(|(tree, cleaned)| Some((tree, cleaned?)));
        let changes = changes.filter(|(tree, cleaned)| tree != cleaned).collect();
        let (header, lines) = Rewriter { file, examples: &examples, changes }.lines(recognized, separator)?;
        let lines = lines.into_iter().map(Some).collect();
        let part = Part { name: file.name.to_string(), kind: Some((format, header)), lines };
        Ok(Loaded { items: vec![part], skipped, notes })
    }

    /// What becomes of each tree of the view, or of all views.
    fn cleaned_trees(&self, examples: &[Example]) -> Result<FxHashMap<Tree, Option<Tree>>, Fault> {
        let names = view_names(examples, Item::is_structure);
        let mut cleaned = FxHashMap::default();
        for name in
            self.view.map_or_else(|| names.iter().map(|name| name.as_str()).collect(), |view| vec![view])
        {
            let mut trees = Vec::new();
            // A view may have gaps, but not be absent.
            for example in examples.iter().filter(|example| example.position_of(name).is_some()) {
                for item in example.view(name)? {
                    trees.extend(
                        example
                            .tree_in(name, item)?
                            .map(|tree| PlacedTree::new(tree.clone(), example.place.clone())),
                    );
                }
            }
            if let ([], [first, ..]) = (&trees[..], examples) {
                first.view(name)?;
            }
            find_lemmas(&mut trees);
            cleaned.extend(parallel::map(&trees, |placed| (placed.tree.clone(), placed.cleaned())));
        }
        Ok(cleaned)
    }
}

fn holds_more_than_a_tree(example: &Example) -> bool {
    let items = example.views.iter().flat_map(|view| &view.items);
    [&example.label, &example.query, &example.id].iter().any(|column| column.is_some()) || items.count() > 1
}
