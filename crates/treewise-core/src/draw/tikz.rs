//! A layout as a TikZ picture, at the positions that it has in SVG.

use std::fmt::{self, Write};

use super::Tone;
use super::layout::{Layout, Spot};
use super::lettering::Latex;
use super::svg::{self, BASELINE, LINE, SWATCH};

/// Points for a pixel, which suits a font of 10 pt.
const SCALE: f64 = 0.75;
/// TeX's lengths end at 16,384 pt.
const MAX_POINTS: f64 = 16_000.0;
/// Well within the memory of pdfTeX.
const MAX_NODES: usize = 2_000;

pub(super) fn excess(layout: &Layout<'_>) -> Option<String> {
    let ((width, height), nodes) = (svg::size(layout), layout.spots.len());
    let side = (SCALE * width.max(height) as f64).ceil();
    if nodes > MAX_NODES {
        return Some(format!("TikZ: {nodes} nodes, where the limit is {MAX_NODES}"));
    }
    (side > MAX_POINTS).then(|| format!("TikZ: a side of {side} pt, where the limit is {MAX_POINTS}"))
}

pub(super) fn write(layout: &Layout<'_>, out: &mut impl Write) -> fmt::Result {
    writeln!(
        out,
        "\\begin{{tikzpicture}}[x={SCALE}pt, y=-{SCALE}pt, line join=round, line cap=round,\n    \
         every node/.style={{anchor=base, inner sep=0pt, font=\\fontsize{{10}}{{12}}\\selectfont}}]"
    )?;
    for tone in [Tone::Positive, Tone::Negative] {
        if layout.spots.iter().any(|spot| spot.tone == Some(tone)) || !layout.legend.is_empty() {
            writeln!(out, r"  \definecolor{{{}}}{{HTML}}{{{}}}", name(tone), tone.colour())?;
        }
    }
    for (index, heading) in layout.headings.iter().enumerate() {
        let y = index * LINE + BASELINE;
        writeln!(out, r"  \node[anchor=base west] at ({}) {{\textbf{{{}}}}};", point(0, y), Latex(heading))?;
    }
    for (parent, child) in layout.edges() {
        let style = child.edge_tone.map(|tone| format!("[{}, very thick]", name(tone))).unwrap_or_default();
        let corners: Vec<String> = layout.course(parent, child).map(|(x, y)| point(x, y)).collect();
        writeln!(out, r"  \draw{style} ({});", corners.join(") -- ("))?;
    }
    layout.spots.iter().try_for_each(|spot| write_node(spot, layout.top_of_row(spot.row), out))?;
    for (index, (caption, tone)) in layout.legend.iter().enumerate() {
        let top = layout.top_of_caption(index);
        writeln!(out, r"  \fill[{}] ({}) rectangle +(12,12);", name(*tone), point(0, top + 4))?;
        let start = point(SWATCH, top + BASELINE);
        writeln!(out, r"  \node[anchor=base west] at ({start}) {{{}}};", Latex(caption))?;
    }
    writeln!(out, r"\end{{tikzpicture}}")
}

fn write_node(spot: &Spot, top: usize, out: &mut impl Write) -> fmt::Result {
    let left = spot.centre - spot.overhang();
    if let Some(colour) = spot.tone.map(name) {
        let (from, to) = (point(left, top), point(left + spot.width, top + LINE));
        writeln!(
            out,
            r"  \draw[{colour}, fill={colour}!22, rounded corners=3pt] ({from}) rectangle ({to});"
        )?;
    }
    let shape = if spot.is_leaf { r"\itshape " } else { "" };
    writeln!(out, r"  \node at ({}) {{{shape}{}}};", point(spot.centre, top + BASELINE), Latex(&spot.label))?;
    if spot.numbers.is_empty() {
        return Ok(());
    }
    let start = point(left + spot.width + 2, top + LINE / 2);
    writeln!(out, r"  \node[anchor=base west, scale=0.7] at ({start}) {{{}}};", spot.numbers)
}

/// TikZ reads a coordinate as a length before it scales it, so a large one is given in points.
fn point(x: usize, y: usize) -> String {
    if x.max(y) as f64 <= MAX_POINTS {
        return format!("{x},{y}");
    }
    format!("{}pt,-{}pt", SCALE * x as f64, SCALE * y as f64)
}

fn name(tone: Tone) -> &'static str {
    match tone {
        Tone::Positive => "treewise-positive",
        Tone::Negative => "treewise-negative",
    }
}
