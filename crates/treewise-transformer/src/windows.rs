//! Text of any length, in overlapping windows that a model can take.
//!
//! For a model that reads in both directions they overlap by half, and each piece takes its vectors from a
//! window in which it has a quarter on either side.

use crate::config::Config;
use crate::pieces::Splitter;

/// The pieces that a causal model reads again when its window is full. With the two positions that stay unused,
/// this cuts a text just where the wordsprobability package does.
const REREAD: usize = 198;
const UNUSED_POSITIONS: usize = 2;

/// Pieces that attend to one another.
#[derive(Default)]
pub(crate) struct Window {
    pub(crate) pieces: Vec<u32>,
    /// How many of them have been read before.
    pub(crate) read: usize,
    /// For each layer, the keys and values of those; empty if none are to be kept.
    pub(crate) cache: Vec<Vec<f32>>,
    /// The places of the pieces whose states are wanted, in order.
    pub(crate) wanted: Vec<usize>,
}

impl Window {
    pub(crate) fn unread(&self) -> &[u32] {
        &self.pieces[self.read..]
    }
}

/// Adds windows for a whole text, and marks its `wanted` pieces. Those are in order, and counted from 1; 0 is the
/// special piece that opens the text.
pub(crate) fn cut(
    config: &Config,
    splitter: &Splitter,
    ids: &[u32],
    wanted: &[usize],
    windows: &mut Vec<Window>,
) {
    if config.causal.is_some() {
        windows.push(Window { pieces: splitter.opening.clone(), ..Window::default() });
        return go_on(config, ids, wanted, windows);
    }
    // Each piece gets its states from a window in which it has a quarter of the length on both sides.
    let length = config.positions - splitter.opening.len() - splitter.closing.len();
    let (mut start, mut wanted) = (0, wanted.iter().peekable());
    while wanted.peek().is_some() {
        let end = ids.len().min(start + length);
        let last = if end == ids.len() { end } else { end - length / 4 };
        let of_window =
            std::iter::from_fn(|| wanted.next_if(|&&piece| piece <= last)).map(|piece| piece - start);
        let pieces = [&splitter.opening, &ids[start..end], &splitter.closing].concat();
        windows.push(Window { pieces, wanted: of_window.collect(), ..Window::default() });
        start = (start + length / 2).min(ids.len().saturating_sub(length));
    }
}

/// Lets a causal text go on in the last of the `windows`. Where windows end does not depend on what follows. In
/// `wanted`, 0 is the last piece so far.
pub(crate) fn go_on(config: &Config, ids: &[u32], wanted: &[usize], windows: &mut Vec<Window>) {
    let length = config.positions - UNUSED_POSITIONS;
    let (mut window, mut wanted) = (windows.pop().unwrap_or_default(), wanted.iter().peekable());
    for (number, id) in std::iter::once(None).chain(ids.iter().map(Some)).enumerate() {
        if id.is_some() && window.pieces.len() == length {
            let pieces = [&window.pieces[..1], &window.pieces[length - REREAD.min(length / 2)..]].concat();
            windows.push(std::mem::replace(&mut window, Window { pieces, ..Window::default() }));
        }
        window.pieces.extend(id);
        while wanted.next_if_eq(&&number).is_some() {
            window.wanted.push(window.pieces.len() - 1);
        }
    }
    windows.push(window);
}
