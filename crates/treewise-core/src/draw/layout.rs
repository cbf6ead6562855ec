//! Where each node goes, in time linear in their number.
//!
//! Every subtree has a band of columns to itself. Leaves stand in the last row, so that the sentence
//! reads along one line, and their tags just above. An edge turns into its child's column within one
//! row and then runs straight down, so it can cross nothing.

use std::borrow::Cow;

use super::lettering::visible;
use super::{Drawing, Tone};

/// The sizes of things in one format, in its own unit.
pub(super) struct Metrics {
    /// Between two bands.
    pub(super) gap: usize,
    /// What a mark adds on each side of a label.
    pub(super) padding: usize,
    pub(super) label_width: fn(&str) -> usize,
    pub(super) numbers_width: fn(&str) -> usize,
}

#[derive(Default)]
pub(super) struct Spot {
    pub(super) label: Cow<'static, str>,
    /// With the padding of a mark, and without its numbers.
    pub(super) width: usize,
    pub(super) centre: usize,
    pub(super) row: usize,
    pub(super) parent: Option<usize>,
    pub(super) is_leaf: bool,
    pub(super) tone: Option<Tone>,
    /// Of the edge to the parent.
    pub(super) edge_tone: Option<Tone>,
    /// Those of its marks that have a caption, as in `1,3`.
    pub(super) numbers: String,
}

impl Spot {
    /// How far the label reaches to the left of the centre.
    pub(super) fn overhang(&self) -> usize {
        self.width.saturating_sub(1) / 2
    }
}

pub(super) struct Layout<'a> {
    /// In the order of the tree's nodes.
    pub(super) spots: Vec<Spot>,
    pub(super) width: usize,
    pub(super) rows: usize,
    pub(super) headings: &'a [String],
    /// Each caption, after its number.
    pub(super) legend: Vec<(String, Tone)>,
}

impl<'a> Layout<'a> {
    pub(super) fn new(drawing: &'a Drawing, metrics: &Metrics) -> Self {
        let rows = drawing.tree.height() + 1;
        let mut spots = in_rows(drawing, rows);
        let legend = apply_marks(drawing, &mut spots);
        let width = spread(drawing, metrics, &mut spots);
        Self { spots, width, rows, headings: &drawing.headings, legend }
    }

    /// Each parent with each of its children.
    pub(super) fn edges(&self) -> impl Iterator<Item = (&Spot, &Spot)> {
        self.spots.iter().filter_map(|child| Some((&self.spots[child.parent?], child)))
    }
}

fn in_rows(Drawing { tree, .. }: &Drawing, rows: usize) -> Vec<Spot> {
    let mut spots: Vec<Spot> = tree.nodes().map(|_| Spot::default()).collect();
    for node in tree.nodes() {
        let row = match spots[node.index()].parent {
            _ if node.is_leaf() => rows - 1,
            _ if node.is_preterminal() => rows - 2,
            parent => parent.map_or(0, |parent| spots[parent].row + 1),
        };
        let spot = &mut spots[node.index()];
        (spot.label, spot.is_leaf, spot.row) = (visible(node.label().as_str()), node.is_leaf(), row);
        node.children().for_each(|child| spots[child.index()].parent = Some(node.index()));
    }
    spots
}

fn apply_marks(drawing: &Drawing, spots: &mut [Spot]) -> Vec<(String, Tone)> {
    let mut legend = Vec::new();
    for mark in &drawing.marks {
        let number = (legend.len() + 1).to_string();
        for &node in &mark.nodes {
            let spot = &mut spots[node];
            spot.tone.get_or_insert(mark.tone);
            if spot.parent.is_some_and(|parent| mark.has_edge(parent, node)) {
                spot.edge_tone.get_or_insert(mark.tone);
            }
            if mark.caption.is_some() {
                spot.numbers.extend([if spot.numbers.is_empty() { "" } else { "," }, &number]);
            }
        }
        if let Some(caption) = &mark.caption {
            legend.push((format!("{number}: {}", visible(caption)), mark.tone));
        }
    }
    legend
}

/// Sets the widths and centres, and returns the whole width.
fn spread(Drawing { tree, .. }: &Drawing, metrics: &Metrics, spots: &mut [Spot]) -> usize {
    // Upwards, a centre is measured from the start of the node's band, and that from the parent's.
    let (mut bands, mut starts) = (vec![0; spots.len()], vec![0; spots.len()]);
    for node in tree.nodes().rev() {
        let mut next = 0;
        for child in node.children() {
            starts[child.index()] = next;
            next += bands[child.index()] + metrics.gap;
        }
        let centres = || node.children().map(|child| starts[child.index()] + spots[child.index()].centre);
        let middle = centres().next().zip(centres().last()).map_or(0, |(first, last)| first.midpoint(last));
        // An edge that is nearly upright looks like a slip.
        let middle = centres().find(|centre| centre.abs_diff(middle) <= metrics.gap / 2).unwrap_or(middle);

        let spot = &mut spots[node.index()];
        spot.width = (metrics.label_width)(&spot.label) + spot.tone.map_or(0, |_| 2 * metrics.padding);
        let shift = spot.overhang().saturating_sub(middle);
        spot.centre = middle + shift;
        let end = spot.centre - spot.overhang() + spot.width.max(1) + (metrics.numbers_width)(&spot.numbers);
        bands[node.index()] = end.max(shift + next.saturating_sub(metrics.gap));
        node.children().for_each(|child| starts[child.index()] += shift);
    }
    for (index, spot) in spots.iter_mut().enumerate() {
        starts[index] += spot.parent.map_or(0, |parent| starts[parent]);
        spot.centre += starts[index];
    }
    bands[0]
}
