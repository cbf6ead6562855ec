//! An estimate of the memory that the readers need for a text.

use crate::memory::{Shortage, check};

// Estimates of the bytes that parsing takes.
const PER_BRACKET: usize = 12;
const PER_LINE_OF_A_TREE: usize = 48;
const PER_OTHER_LINE: usize = 250;
const PER_BYTE_OF_A_LINE: usize = 16;
const PER_SEPARATOR_OF_A_LINE: usize = 96;
/// A shorter text needs no estimate, and a shorter line none of its own.
const LONG: usize = 1 << 19;

/// Why a file is refused.
pub(in crate::format) fn too_large(shortage: Shortage) -> String {
    format!("reading it {shortage}; split it")
}

/// Whether there is memory for what the readers make of `text`.
pub(super) fn check_room_to_parse(text: &str) -> Result<(), Shortage> {
    if text.len() < LONG {
        return Ok(());
    }
    let (mut need, mut for_longest_line) = (0_usize, 0);
    for line in text.lines() {
        let is_of_tree = line.starts_with([' ', '\t']) && line.trim_ascii_start().starts_with('(');
        let brackets = line.bytes().filter(|&byte| byte == b')').count();
        need += PER_BRACKET * brackets + if is_of_tree { PER_LINE_OF_A_TREE } else { PER_OTHER_LINE };
        if line.len() > LONG {
            let separators = line.matches([',', ';', '|', '\t']).count();
            let for_this_line = PER_BYTE_OF_A_LINE * line.len() + PER_SEPARATOR_OF_A_LINE * separators;
            for_longest_line = for_this_line.max(for_longest_line);
        }
    }
    check(need + for_longest_line)
}
