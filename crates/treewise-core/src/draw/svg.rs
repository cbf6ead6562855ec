//! A layout as SVG, without ids or rules that could reach the page around it.

use std::fmt::{self, Formatter};

use super::Tone;
use super::layout::{Layout, Metrics, Spot};
use super::lettering::{Xml, pixels};

/// In pixels.
pub(super) const METRICS: Metrics = Metrics {
    gap: 10,
    padding: 4,
    label_width: pixels,
    numbers_width: |numbers| if numbers.is_empty() { 0 } else { 2 + pixels(numbers) * 3 / 4 },
};
const MARGIN: usize = 8;
const ROW: usize = 38;
/// The height of a label, a heading or a caption.
pub(super) const LINE: usize = 20;
/// From the top of such a line.
pub(super) const BASELINE: usize = 15;
/// The space for a caption's patch of colour.
pub(super) const SWATCH: usize = 18;

/// As a file or an image, it cannot know what is behind it, so it brings a background.
const ON_ITS_OWN: &str = "svg.treewise:root{color:#1f2328;background:#fff}\
    @media(prefers-color-scheme:dark){svg.treewise:root{color:#e6edf3;background:#0d1117}}";

/// Positions from the top left corner of a picture, which TikZ shares.
impl Layout<'_> {
    pub(super) fn top_of_row(&self, row: usize) -> usize {
        let headings = self.headings.len();
        headings * LINE + headings.min(1) * MARGIN + row * ROW
    }

    pub(super) fn top_of_caption(&self, index: usize) -> usize {
        self.top_of_row(self.rows - 1) + LINE + MARGIN + index * LINE
    }

    /// The corners of an edge.
    pub(super) fn course(&self, parent: &Spot, child: &Spot) -> impl Iterator<Item = (usize, usize)> {
        let start = (parent.centre, self.top_of_row(parent.row) + LINE);
        let turn = (child.centre, self.top_of_row(parent.row + 1));
        let end = (child.row > parent.row + 1).then(|| (child.centre, self.top_of_row(child.row)));
        [start, turn].into_iter().chain(end)
    }
}

/// The width and the height, with the margins.
pub(super) fn size(layout: &Layout<'_>) -> (usize, usize) {
    let headings = layout.headings.iter().map(|heading| pixels(heading) * 11 / 10);
    let captions = layout.legend.iter().map(|(caption, _)| SWATCH + pixels(caption));
    let width = headings.chain(captions).fold(layout.width, usize::max);
    (width + 2 * MARGIN, layout.top_of_caption(layout.legend.len()) + MARGIN)
}

/// The opening of a document, which ends with `</svg>`.
pub(super) fn header((width, height): (usize, usize)) -> String {
    // The last two classes keep a notebook from reading `$` as the start of a formula.
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"treewise tex2jax_ignore mathjax_ignore\" \
         width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" fill=\"currentColor\" \
         font-family=\"Helvetica,Arial,sans-serif\" font-size=\"14\">\n<style>{ON_ITS_OWN}</style>\n"
    )
}

/// One picture of a document, `top` pixels down.
pub(super) fn write(layout: &Layout<'_>, top: usize, out: &mut Formatter<'_>) -> fmt::Result {
    writeln!(out, r#"<g transform="translate({MARGIN} {})">"#, top + MARGIN)?;
    for (index, heading) in layout.headings.iter().enumerate() {
        writeln!(out, r#"<text y="{}" font-weight="bold">{}</text>"#, index * LINE + BASELINE, Xml(heading))?;
    }
    for tone in [None, Some(Tone::Negative), Some(Tone::Positive)] {
        write_edges(layout, tone, out)?;
    }
    writeln!(out, r#"<g text-anchor="middle">"#)?;
    layout.spots.iter().try_for_each(|spot| write_node(spot, layout.top_of_row(spot.row), out))?;
    writeln!(out, "</g>")?;
    for (index, (caption, tone)) in layout.legend.iter().enumerate() {
        let top = layout.top_of_caption(index);
        write!(out, r##"<rect y="{}" width="12" height="12" rx="3" fill="#{}"/>"##, top + 4, tone.colour())?;
        writeln!(out, r#"<text x="{SWATCH}" y="{}">{}</text>"#, top + BASELINE, Xml(caption))?;
    }
    writeln!(out, "</g>")
}

fn write_edges(layout: &Layout<'_>, tone: Option<Tone>, out: &mut Formatter<'_>) -> fmt::Result {
    let edges: Vec<_> = layout.edges().filter(|(_, child)| child.edge_tone == tone).collect();
    // XML readers refuse an attribute of many megabytes.
    for edges in edges.chunks(1000) {
        match tone {
            Some(tone) => write!(out, r##"<path stroke="#{}" stroke-width="2.2""##, tone.colour())?,
            None => write!(out, r#"<path stroke="currentColor" stroke-opacity=".55""#)?,
        }
        write!(out, r#" fill="none" stroke-linejoin="round" stroke-linecap="round" d=""#)?;
        for (parent, child) in edges {
            let mut corners = layout.course(parent, child).zip(['M', 'L', 'L']);
            corners.try_for_each(|((x, y), command)| write!(out, "{command}{x} {y}"))?;
        }
        writeln!(out, r#""/>"#)?;
    }
    Ok(())
}

fn write_node(spot: &Spot, top: usize, out: &mut Formatter<'_>) -> fmt::Result {
    let Spot { centre, width, numbers, .. } = spot;
    let left = centre - spot.overhang();
    if let Some(colour) = spot.tone.map(Tone::colour) {
        write!(out, r#"<rect x="{left}" y="{top}" width="{width}" height="{LINE}" rx="5" "#)?;
        write!(out, r##"fill="#{colour}" fill-opacity=".22" stroke="#{colour}"/>"##)?;
    }
    let style = if spot.is_leaf { r#" font-style="italic""# } else { "" };
    write!(out, r#"<text x="{centre}" y="{}"{style}>{}</text>"#, top + BASELINE, Xml(&spot.label))?;
    if !numbers.is_empty() {
        let (x, y) = (left + width + 2, top + LINE / 2);
        write!(out, r#"<text x="{x}" y="{y}" font-size="10" text-anchor="start">{numbers}</text>"#)?;
    }
    writeln!(out)
}
