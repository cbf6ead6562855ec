//! A layout in box-drawing characters. A marked node is in square brackets, and a marked edge is heavy.

use std::fmt::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::layout::{Layout, Metrics, Spot};
use super::lettering::visible;

pub(super) const METRICS: Metrics =
    Metrics { gap: 2, padding: 1, label_width: str::width, numbers_width: str::len };

/// The area grows with the square of the tree's size at worst.
const MAX_CELLS: usize = 50_000_000;

/// A cell is a number in base 3, whose digits say if a stroke is absent, light or heavy.
const STROKES: &str = " ╶╺╴─╼╸╾━╷┌┍┐┬┮┑┭┯╻┎┏┒┰┲┓┱┳╵└┕┘┴┶┙┵┷│├┝┤┼┾┥┽┿╽┟┢┧╁╆┪╅╈╹┖┗┚┸┺┛┹┻╿┞┡┦╀╄┩╃╇┃┠┣┨╂╊┫╉╋";
const UP: u8 = 27;
const DOWN: u8 = 9;
const LEFT: u8 = 3;
const RIGHT: u8 = 1;

pub(super) fn excess(layout: &Layout<'_>) -> Option<String> {
    let (columns, lines) = (layout.width, 2 * layout.rows - 1);
    (columns.saturating_mul(lines) > MAX_CELLS)
        .then(|| format!("text: {columns} columns by {lines} lines, where the limit is {MAX_CELLS} cells"))
}

pub(super) fn write(layout: &Layout<'_>, out: &mut impl Write) -> fmt::Result {
    layout.headings.iter().try_for_each(|heading| writeln!(out, "{}", visible(heading)))?;
    let mut labels = vec![Vec::new(); 2 * layout.rows - 1];
    layout.spots.iter().filter(|spot| spot.width > 0).for_each(|spot| labels[2 * spot.row].push(spot));
    let characters: Vec<char> = STROKES.chars().collect();
    for (strokes, labels) in strokes(layout).chunks(layout.width).zip(labels) {
        let drawn =
            |cells: &[u8]| cells.iter().map(|&cell| characters[usize::from(cell)]).collect::<String>();
        let mut column = 0;
        for spot in labels {
            let start = spot.centre - spot.overhang();
            out.write_str(&drawn(&strokes[column..start]))?;
            write_label(spot, out)?;
            column = start + spot.width + spot.numbers.len();
        }
        writeln!(out, "{}", drawn(&strokes[column..]).trim_end())?;
    }
    layout.legend.iter().try_for_each(|(caption, _)| writeln!(out, "{caption}"))
}

fn write_label(Spot { label, tone, numbers, .. }: &Spot, out: &mut impl Write) -> fmt::Result {
    // Without a left-to-right mark, neighbouring words of Hebrew or Arabic would change places.
    let is_right_to_left =
        |letter| matches!(letter, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}');
    let turn = if label.contains(is_right_to_left) { "\u{200e}" } else { "" };
    if tone.is_some() { write!(out, "[{label}{turn}]{numbers}") } else { write!(out, "{label}{turn}") }
}

/// The cells, line by line.
fn strokes(layout: &Layout<'_>) -> Vec<u8> {
    let mut cells = vec![0_u8; layout.width * (2 * layout.rows - 1)];
    // Whether the stroke is new, or heavier than before.
    let mut add = |line: usize, column: usize, direction: u8, weight: u8| {
        let cell = &mut cells[line * layout.width + column];
        let gain = weight.saturating_sub(*cell / direction % 3);
        *cell += gain * direction;
        gain > 0
    };
    for (parent, child) in layout.edges() {
        let (bar, weight) = (2 * parent.row + 1, 1 + u8::from(child.edge_tone.is_some()));
        add(bar - 1, parent.centre, DOWN, weight);
        add(bar, parent.centre, UP, weight);
        // Towards the parent, until it meets the stroke of a sibling.
        let mut column = child.centre;
        while column != parent.centre {
            let (next, forth, back) =
                if column < parent.centre { (column + 1, RIGHT, LEFT) } else { (column - 1, LEFT, RIGHT) };
            if !add(bar, column, forth, weight) {
                break;
            }
            add(bar, next, back, weight);
            column = next;
        }
        for line in bar..2 * child.row {
            add(line, child.centre, DOWN, weight);
            add(line + 1, child.centre, UP, weight);
        }
    }
    cells
}
