//! Dependency parses in CoNLL-U, as the three trees of Croce, Moschitti and Basili (2011).

use crate::Place;
use crate::example::{Example, Item, WORD_PREFIX};
use crate::format::locate::Locator;
use crate::format::malformed::Parsed;
use crate::tree::{Label, Tree};

struct Word {
    lexeme: Label,
    tag: Label,
    relation: Label,
    /// From 1; 0 is the root.
    head: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    RelationCentred,
    WordCentred,
    WordsOnly,
}

const VIEWS: [(&str, Style); 3] =
    [("grct", Style::RelationCentred), ("lct", Style::WordCentred), ("loct", Style::WordsOnly)];

/// A comment such as `# label = x` becomes a view, where a column is looked for.
pub(super) fn read(text: &str, start: &Place) -> Vec<Parsed<Example>> {
    let mut locator = Locator::new(text, start.clone());
    let lines: Vec<&str> = text.lines().map(|line| line.trim_start_matches('\u{feff}')).collect();
    let blocks = lines.split(|line| line.trim().is_empty());
    let sentences = blocks.filter(|block| block.iter().any(|line| !line.starts_with('#')));
    sentences.map(|lines| parse_sentence(lines, &mut locator)).collect()
}

fn parse_sentence(lines: &[&str], locator: &mut Locator<'_>) -> Parsed<Example> {
    let mut example = Example::new(locator.place_of(lines[0]));
    let mut rows = Vec::new();
    for line in lines.iter().filter(|line| !line.starts_with('#')) {
        let cells: Vec<&str> = line.trim_end().split('\t').map(str::trim).collect();
        if cells.len() != 10 {
            let cause = format!("expected 10 columns between tabs, and found {}", cells.len());
            return Err(locator.fault_at(line, cause));
        }
        // Ranges and empty nodes are not part of the basic tree.
        if !cells[0].contains(['-', '.']) {
            rows.push(cells);
        }
    }
    let words = rows.iter().zip(1..).map(|(cells, number)| parse_word(cells, number, rows.len(), locator));
    let words: Vec<Word> = words.collect::<Parsed<_>>()?;
    let mut dependents = vec![Vec::new(); words.len() + 1];
    words.iter().zip(1..).for_each(|(word, number)| dependents[word.head].push(number));
    for (name, style) in VIEWS {
        let tree = build(&words, &dependents, style);
        let tree = tree.ok_or_else(|| example.fault("the heads of this sentence form a cycle"))?;
        example.add(name, [Item::Tree(tree)]);
    }
    for (name, value) in lines.iter().filter_map(|line| line.strip_prefix('#')?.split_once('=')) {
        example.add(name.trim(), [Item::Text(value.trim().to_owned())]);
    }
    Ok(example)
}

fn parse_word(cells: &[&str], number: usize, length: usize, locator: &mut Locator<'_>) -> Parsed<Word> {
    if cells[0].parse() != Ok(number) {
        return Err(locator
            .fault_at(cells[0], format!("expected the word number {number}; is a blank line missing?")));
    }
    let head = cells[6].parse().ok().filter(|&head| head <= length);
    let head =
        head.ok_or_else(|| locator.fault_at(cells[6], format!("expected a head from 0 to {length}")))?;
    let either = |first: usize, second: usize| cells[if cells[first] == "_" { second } else { first }];
    let (lemma, tag) = (either(2, 1), either(4, 3));
    let initial: String = tag.chars().take(1).collect();
    Ok(Word {
        lexeme: Label::new(&format!("{WORD_PREFIX}{}::{}", lemma.to_lowercase(), initial.to_lowercase())),
        tag: Label::new(&format!("POS##{tag}")),
        relation: Label::new(&format!("SYNT##{}", cells[7])),
        head,
    })
}

/// A node that is still to be built.
enum Part {
    /// A word with its dependents.
    Subtree(usize),
    /// A word's tag over its lexeme.
    Preterminal(usize),
    Leaf(Label),
}

/// `None` if some word does not lead to the root.
fn build(words: &[Word], dependents: &[Vec<usize>], style: Style) -> Option<Tree> {
    let root = if let [only] = dependents[0][..] { only } else { 0 };
    let mut reached = 0;
    let tree = Tree::unfold(Part::Subtree(root), |part, children| match part {
        Part::Leaf(label) => label,
        Part::Preterminal(number) => {
            children.push(Part::Leaf(words[number - 1].lexeme));
            words[number - 1].tag
        }
        Part::Subtree(number) => {
            children.extend(dependents[number].iter().copied().map(Part::Subtree));
            let Some(word) = words[..number].last() else { return Label::new("ROOT") };
            reached += 1;
            let to_the_left = dependents[number].partition_point(|&dependent| dependent < number);
            match style {
                Style::RelationCentred => children.insert(to_the_left, Part::Preterminal(number)),
                Style::WordCentred => children.extend([word.tag, word.relation].map(Part::Leaf)),
                Style::WordsOnly => {}
            }
            if style == Style::RelationCentred { word.relation } else { word.lexeme }
        }
    });
    (reached == words.len()).then_some(tree)
}
