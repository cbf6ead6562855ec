//! KeLP's examples: `LABEL |BT:name| tree |ET| |BV:name| word:1.0 |EV|`, and pairs of them.

use rustc_hash::FxHashMap;

use super::columns::Columns;
use super::lines::{markers, read_lines, sparse_vector, tree_slot};
use crate::Place;
use crate::example::{Example, Item, dense_vector, parse_number};
use crate::format::locate::Locator;
use crate::format::malformed::Parsed;
use crate::tree::Label;

/// Whether a line with these markers is KeLP's and not SVM-Light-TK's, which names no views, has its trees in
/// one list, and numbers its features.
pub(super) fn is_kelp(parts: &[(&str, &str)]) -> bool {
    let is_shared = |marker: &str| ["|BT|", "|ET|", "|BV|", "|EV|"].contains(&marker);
    let is_named = |token: &str| token.rsplit_once(':').is_some_and(|(name, _)| name.parse::<u64>().is_err());
    let has_names =
        |(marker, text): &(&str, &str)| *marker == "|BV|" && text.split_whitespace().take(1).any(is_named);
    // In SVM-Light-TK's comment, anything may stand.
    let end = parts.iter().position(|(marker, text)| marker.starts_with("|E") && text.contains('#'));
    let parts = &parts[..end.map_or(parts.len(), |end| end + 1)];
    let reopens = |pair: &[(&str, &str)]| {
        matches!((pair[0].0, pair[1].0), ("|ET|" | "|EV|", "|BT|") | ("|EV|", "|BV|"))
    };
    parts.iter().any(|part| !is_shared(part.0) || has_names(part)) || parts.windows(2).any(reopens)
}

pub(super) fn read(text: &str, start: &Place, columns: &Columns) -> Vec<Parsed<Example>> {
    // Each dense vector must be as long as in the first example.
    let first = text.lines().find(|line| line.contains("|BDV") && !line.trim_start().starts_with('#'));
    let lengths: FxHashMap<_, _> = dense_views(&markers(first.unwrap_or_default()).1).collect();
    read_lines(text, start, |line, locator, example| {
        let (labels, parts) = markers(line);
        parse_views(&parts, columns.names_views_by_kind, locator, example)?;
        for (key @ (marker, _), length) in dense_views(&parts) {
            if let Some(first) = lengths.get(&key).filter(|&&first| first != length) {
                let cause = format!("this vector has length {length}, but the first {marker} has {first}");
                return Err(locator.fault_at(marker, cause));
            }
        }
        parse_labels(labels, columns.label.as_deref(), example)
            .map_err(|cause| locator.fault_at(labels, cause))
    })
}

/// The length of each dense vector, by its marker and, if that has no name, its position.
fn dense_views<'a>(parts: &[(&'a str, &str)]) -> impl Iterator<Item = ((&'a str, Option<usize>), usize)> {
    let dense = parts.iter().enumerate().filter(|(_, (marker, _))| marker.starts_with("|BDV"));
    dense.map(|(position, &(marker, text))| {
        ((marker, (marker == "|BDV|").then_some(position)), dense_tokens(text).count())
    })
}

fn dense_tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|sign: char| matches!(sign, ',' | ';') || sign.is_whitespace())
        .filter(|token| !token.is_empty())
}

/// A number with a name becomes a view of that name, where a column is looked for.
fn parse_labels(text: &str, wanted: Option<&str>, example: &mut Example) -> Result<(), &'static str> {
    let (mut classes, mut numbers) = (Vec::new(), Vec::new());
    for token in text.split_whitespace() {
        match token.rsplit_once(':').filter(|(_, value)| parse_number(value).is_some()) {
            Some((name, value)) => {
                example.add(name, [Item::Text(value.into())]);
                numbers.extend((name != "qid").then_some((name, value)));
            }
            None => classes.push(token),
        }
    }
    example.label = match (wanted, &classes[..], &numbers[..]) {
        (Some(name), ..) if example.position_of(name).is_some() => None,
        (None, [], [(name, value)]) => {
            example.views.retain(|view| view.name.as_str() != *name);
            Some((*value).into())
        }
        (_, [], _) => None,
        (Some(name), ..) => Some(if classes.contains(&name) { name.into() } else { format!("not {name}") }),
        (None, [class], _) => Some((*class).into()),
        _ => return Err("this example has several classes; name one as the label, to tell it from the rest"),
    };
    Ok(())
}

/// The members of a pair are the slots of each view, in order.
fn parse_views(
    parts: &[(&str, &str)],
    by_kind: bool,
    locator: &mut Locator<'_>,
    example: &mut Example,
) -> Parsed<()> {
    if parts.is_empty() {
        return Err(locator.fault(0, "this line has no representation, such as |BT:name| … |ET|".into()));
    }
    let (mut open_pairs, mut member) = (Vec::new(), 0);
    let mut members = Example::new(example.place.clone());
    // A view without a name gets its position, from 0, among those of its example or member.
    let (mut parts, mut position) = (parts.iter(), 0usize);
    while let Some(&(marker, text)) = parts.next() {
        if !marker.starts_with("|B") {
            position = 0;
        }
        match marker {
            // The labels of a pair's members follow these, and mean nothing for the pair.
            "|<|" => open_pairs.push(marker),
            "|,|" if !open_pairs.is_empty() => member += 1,
            "|>|" if open_pairs.pop().is_some() => expect_blank(text, locator)?,
            _ if marker.starts_with("|B") => {
                let closer = parts.next().filter(|(closer, _)| closer.starts_with("|E"));
                let (_, after) =
                    closer.ok_or_else(|| locator.fault_at(marker, format!("{marker} is never closed")))?;
                let inner = &marker[2..marker.len() - 1];
                let number = position.to_string();
                let (kind, name) =
                    inner.split_once(':').unwrap_or((inner, if by_kind { inner } else { &number }));
                position += 1;
                let item = parse_item(kind, text, locator)?;
                expect_blank(after, locator)?;
                let (owner, slot) =
                    if open_pairs.is_empty() { (&mut *example, 0) } else { (&mut members, member) };
                let name = Label::new(name);
                let filled =
                    owner.views.iter().find(|view| view.name == name).map_or(0, |view| view.items.len());
                if filled > slot {
                    return Err(locator.fault_at(marker, format!("there is already a view called {name}")));
                }
                owner.add(name, (filled..slot).map(|_| Item::Empty).chain([item]));
                if let Some(view) = owner.views.iter_mut().find(|view| kind == "DV" && view.name == name) {
                    view.length = Some(dense_tokens(text).count());
                }
            }
            _ => return Err(locator.fault_at(marker, format!("{marker} closes nothing"))),
        }
    }
    if let Some(open) = open_pairs.pop() {
        return Err(locator.fault_at(open, "this pair is never closed by |>|"));
    }
    for mut view in members.views {
        // The pair's own views are numbered from 0 too.
        let is_numbered = view.name.as_str().parse::<usize>().is_ok();
        if let Some(outer) = example.views.iter_mut().find(|outer| is_numbered && outer.name == view.name) {
            outer.name = Label::new(&format!("pair{}", view.name));
        }
        if example.views.iter().any(|outer| outer.name == view.name) {
            let cause = format!("both the pair and its members have a view called {}", view.name);
            return Err(example.fault(cause));
        }
        view.items.resize(member + 1, Item::Empty);
        example.views.push(view);
    }
    Ok(())
}

fn expect_blank(text: &str, locator: &mut Locator<'_>) -> Parsed<()> {
    match text.trim_start() {
        "" => Ok(()),
        stray => Err(locator.fault_at(stray, "this text is outside any representation")),
    }
}

fn parse_item(kind: &str, text: &str, locator: &mut Locator<'_>) -> Parsed<Item> {
    Ok(match kind {
        "T" => tree_slot(text, locator, |scanner| scanner)?,
        "V" => Item::Vector(sparse_vector(text, locator)?),
        "DV" => {
            let number = |token| {
                parse_number(token).ok_or_else(|| locator.fault_at(token, "expected a finite number"))
            };
            Item::Vector(dense_vector(dense_tokens(text).map(number).collect::<Parsed<Vec<_>>>()?))
        }
        // A sequence has each element in brackets.
        "SQ" | "Q" => {
            Item::Text(text.replace(['(', ')'], " ").split_whitespace().collect::<Vec<_>>().join(" "))
        }
        _ => Item::Text(text.trim().to_owned()),
    })
}
