//! Finding the words of given trees in a text.
//!
//! Letters and digits must agree, but for their case. Punctuation may differ, since treebanks respell and drop it.
//!
//! Where another tree has just the text's punctuation, as in a pair that differs by a comma, the trees are
//! taken to be in the wrong order.

use std::ops::Range;

use rustc_hash::FxHashMap;
use treewise_core::format::PlacedTree;
use treewise_core::{Error, Fault, Result, parallel};

use super::Word;
use super::scheme::folded;

/// The words of a sentence, and its tree unless it has none.
type Aligned<'a> = (Vec<Word>, Option<&'a PlacedTree>);

/// For each word that a tree covers, its leaves.
type Cover = Vec<Vec<String>>;

fn plain(text: &str) -> String {
    let escapes = [("-lrb-", "("), ("-rrb-", ")"), ("``", "\""), ("''", "\""), ("—", "--")];
    let text = escapes.iter().fold(folded(text), |text, (escape, sign)| text.replace(escape, sign));
    text.replace(['“', '”', '„', '«', '»'], "\"").replace(['‘', '`'], "'")
}

fn spelling(placed: &PlacedTree) -> String {
    placed.cleaned().iter().flat_map(|tree| tree.leaves()).map(|leaf| plain(leaf.as_str())).collect()
}

fn has_letters(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
}

/// Cuts each of the `items` into the sentences of the `trees`, which come in the same order. An item that comes again
/// needs no trees of its own.
pub(super) fn aligned(items: Vec<Vec<Word>>, trees: &[PlacedTree]) -> Result<Vec<Aligned<'_>>> {
    let (mut sentences, mut next, mut first_trees) = (Vec::new(), 0, FxHashMap::default());
    let spellings = FxHashMap::from_iter(parallel::map(trees, spelling).into_iter().zip(trees));
    for mut words in items {
        let texts = Vec::from_iter(words.iter().map(|word| plain(&word.text)));
        let (first, covers) = match covers(&words, &texts, &trees[next..], &spellings) {
            Ok(covers) => {
                let first = next;
                next += covers.len();
                first_trees.entry(texts).or_insert(first);
                (first, covers)
            }
            Err(error) => {
                let &first = first_trees.get(&texts).ok_or(error)?;
                (first, covers(&words, &texts, &trees[first..], &spellings)?)
            }
        };
        if covers.is_empty() {
            sentences.push((std::mem::take(&mut words), None));
        }
        let (mut rest, count) = (words.into_iter(), covers.len());
        for (number, cover) in covers.into_iter().enumerate() {
            // The last takes the punctuation and the blank rows that are left.
            let length = if number + 1 < count { cover.len() } else { usize::MAX };
            let leaves = cover.into_iter().chain(std::iter::repeat(Vec::new()));
            let words =
                rest.by_ref().take(length).zip(leaves).map(|(word, own)| Word { leaves: Some(own), ..word });
            sentences.push((words.collect(), Some(&trees[first + number])));
        }
    }
    match trees.get(next) {
        Some(spare) => Err(Fault::at(spare.place.clone(), "the text has ended before this tree").into()),
        None => Ok(sentences),
    }
}

/// What the first of the `trees` cover, up to the end of an item with these `words`, whose plain `texts` follow.
/// Other punctuation will not do where the text is one of the `spellings`, as in a pair that differs by a comma.
fn covers(
    words: &[Word],
    texts: &[String],
    trees: &[PlacedTree],
    spellings: &FxHashMap<String, &PlacedTree>,
) -> Result<Vec<Cover>> {
    let (mut all, mut done) = (Vec::new(), 0);
    let [with_text, with_letters] = [|text: &str| !text.is_empty(), has_letters]
        .map(|holds| texts.iter().rposition(|text| holds(text)).map_or(0, |last| last + 1));
    while done < with_text {
        let quoted = |from: usize| {
            let quoted =
                Vec::from_iter(words[from..].iter().take(6).map(|word| word.text.as_str())).join(" ");
            format!("{quoted:?} in row {} of the text", words[from.min(words.len() - 1)].row + 1)
        };
        let cover = match trees.get(all.len()) {
            None => Err(Error::Data(format!("no tree is left for {}", quoted(done)))),
            Some(tree) => cover(&texts[done..], tree).map_err(|(word, leaf)| {
                let found = if done + word < words.len() {
                    quoted(done + word)
                } else {
                    format!("the end of {}", quoted(done))
                };
                let cause = format!(
                    "this tree has {leaf}, against {found}; trees must have the text's words, in its order"
                );
                Fault::at(tree.place.clone(), cause).into()
            }),
        };
        let cover = cover.and_then(|cover| {
            let end = if done + cover.len() < with_letters { done + cover.len() } else { texts.len() };
            let (text, tree) = (texts[done..end].concat(), &trees[all.len()]);
            let Some(other) = spellings.get(&text).filter(|_| spelling(tree) != text) else { return Ok(cover) };
            let cause = format!("this tree differs in punctuation from {}, whose own tree is at {}; trees must be in the text's order", quoted(done), other.place);
            Err(Fault::at(tree.place.clone(), cause).into())
        });
        match cover {
            Err(_) if done >= with_letters => break,
            cover => all.push(cover?),
        }
        done += all.last().map_or(0, Vec::len);
    }
    Ok(all)
}

/// The error is the word at which they part, and what the tree has there.
fn cover(texts: &[String], placed: &PlacedTree) -> std::result::Result<Cover, (usize, String)> {
    let leaves =
        Vec::from_iter(placed.cleaned().iter().flat_map(|tree| tree.leaves()).map(|leaf| leaf.as_str()));
    let single = |leaf: usize| (leaves[leaf], leaf..leaf + 1);
    let by_leaves = fit(texts, &leaves, (0..leaves.len()).map(single));
    let Some(given) = placed.dependencies().filter(|_| by_leaves.is_err()) else { return by_leaves };
    let (mut tokens, mut units, mut next) = (given.multiword_tokens.iter().peekable(), Vec::new(), 0);
    while next < leaves.len() {
        let token = tokens
            .next_if(|(words, _)| words.start == next)
            .map(|(words, form)| (form.as_str(), words.clone()));
        let (text, range) = token.unwrap_or_else(|| single(next));
        next = range.end;
        units.push((text, range));
    }
    fit(texts, &leaves, units.into_iter())
}

/// Each of the `units` is what is written for some of the `leaves`, which go to the word in which it ends.
fn fit<'a>(
    texts: &[String],
    leaves: &[&str],
    units: impl Iterator<Item = (&'a str, Range<usize>)>,
) -> std::result::Result<Cover, (usize, String)> {
    let after =
        |word: usize| (word..texts.len()).find(|&word| !texts[word].is_empty()).unwrap_or(texts.len());
    let (mut word, mut cover) = (after(0), Cover::new());
    let mut rest = texts[word].as_str();
    for (written, range) in units {
        let unit = plain(written);
        if !has_letters(&unit) {
            if let Some(next) =
                texts.get(after(word + 1)).filter(|next| rest.is_empty() && next.starts_with(&unit))
            {
                (word, rest) = (after(word + 1), next);
            }
            rest = rest.strip_prefix(&unit).unwrap_or(rest);
        }
        for character in unit.chars().filter(|_| has_letters(&unit)) {
            while character.is_alphanumeric() && !rest.starts_with(char::is_alphanumeric) {
                rest = rest.trim_start_matches(|next: char| !next.is_alphanumeric());
                if rest.is_empty() {
                    word += 1;
                    rest = texts.get(word).ok_or_else(|| (word, format!("{written:?}")))?;
                }
            }
            rest = match rest.strip_prefix(character) {
                None if character.is_alphanumeric() => return Err((word, format!("{written:?}"))),
                shorter => shorter.unwrap_or(rest),
            };
        }
        cover.resize(word + 1, Vec::new());
        cover[word].extend(leaves[range].iter().map(|&leaf| leaf.into()));
    }
    if has_letters(rest) { Err((word, "ended".into())) } else { Ok(cover) }
}
