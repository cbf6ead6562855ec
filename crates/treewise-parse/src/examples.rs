//! Parsing the sentences of examples, for a learner that takes trees.

use indexmap::IndexSet;
use treewise_core::example::{Example, Item};
use treewise_core::format::{Columns, Stimuli};
use treewise_core::tree::{Label, Node, Tree};
use treewise_core::{Error, Progress, Result, parallel};
use treewise_encoder::Opening;

use crate::AnyParser;
use crate::incremental::{Parser, TextSettings, check_words};

/// Replaces each text of the views that `columns` has for [parsing](Columns::parsing) with its tree, and then marks those.
/// The sentences of one text stand under one root. Each distinct text is parsed once.
pub fn parse_examples(examples: &mut [Example], columns: &Columns, progress: &Progress) -> Result<()> {
    let Some(parsing) = &columns.parsing else { return Ok(()) };
    let (mut texts, mut places, mut cells) = (IndexSet::<String>::new(), Vec::new(), Vec::new());
    for (number, example) in examples.iter().enumerate() {
        for view in parsing.views.iter().filter_map(|name| example.position_of(name)) {
            for (slot, item) in example.views[view].items.iter().enumerate() {
                let Item::Text(text) = item else { continue };
                let (own, is_new) = texts.insert_full(text.clone());
                places.extend(is_new.then(|| example.place.clone()));
                cells.push((number, view, slot, own));
            }
        }
    }
    if texts.is_empty() {
        return Ok(());
    }
    let stage = progress.stage();
    let parser = if parsing.accurate {
        AnyParser::accurate(&Opening::default(), progress)?
    } else {
        AnyParser::WordByWord(Parser::english()?)
    };
    let segmenter = parser.segmenter(TextSettings { split_sentences: true, ..TextSettings::default() });
    let by_text = parallel::try_map(texts.into_iter().zip(&places), |(text, place)| {
        let sentences = segmenter.sentences(&Stimuli::new([text]));
        sentences
            .iter()
            .try_for_each(|words| check_words(words))
            .map_err(|cause| Error::Data(cause).at(place))?;
        Ok::<_, Error>(Vec::from_iter(
            sentences.iter().map(|words| segmenter.all_tokens(words)).filter(|tokens| !tokens.is_empty()),
        ))
    })?;
    let owners = Vec::from_iter(by_text.iter().enumerate().flat_map(|(text, own)| vec![text; own.len()]));
    progress.begin("parsing".into());
    let place = |sentence: usize| places[owners[sentence]].to_string();
    let mut lists = parser
        .search((&by_text.concat(), &place), (1, parser.default_beam(false), None), progress)?
        .into_iter();
    let trees =
        Vec::from_iter(by_text.iter().map(|own| {
            joined(&Vec::from_iter(lists.by_ref().take(own.len()).flatten().map(|best| best.tree)))
        }));
    let waiting = Vec::from_iter(
        examples
            .iter()
            .map(|example| columns.marking.as_ref().is_some_and(|marking| marking.awaits_parsing(example))),
    );
    cells.into_iter().for_each(|(example, view, slot, text)| {
        examples[example].views[view].items[slot] = trees[text].clone()
    });
    progress.begin(stage);
    let unmarked = examples.iter_mut().zip(waiting).filter(|(_, waits)| *waits);
    Ok(unmarked
        .zip(columns.marking.iter().cycle())
        .try_for_each(|((example, _), marking)| marking.apply(example))?)
}

/// What is under the roots of the `parses`, under one such root.
fn joined(parses: &[Tree]) -> Item {
    let Some(root) = parses.first().map(|first| first.root().label()) else { return Item::Empty };
    Item::Tree(Tree::unfold(None, |node: Option<Node<'_>>, children| -> Label {
        let Some(node) = node else {
            children.extend(parses.iter().flat_map(|parse| parse.root().children()).map(Some));
            return root;
        };
        children.extend(node.children().map(Some));
        node.label()
    }))
}
