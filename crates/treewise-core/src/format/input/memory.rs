//! A failed allocation aborts the process, so a reader first tries to reserve what it expects to need.

// Estimates of the bytes that parsing takes.
const PER_BRACKET: usize = 12;
const PER_LINE_OF_A_TREE: usize = 48;
const PER_OTHER_LINE: usize = 250;
const PER_BYTE_OF_A_LINE: usize = 16;
const PER_SEPARATOR_OF_A_LINE: usize = 96;
/// In blocks, since the memory that is left need not be in one piece.
const BLOCK: usize = 128 << 20;

pub(in crate::format) const OUT_OF_MEMORY: &str =
    "reading it would pass the limit on this process's memory; split it";

/// Memory that is reserved and never touched.
#[derive(Default)]
pub(in crate::format) struct Reservation(Vec<Vec<u8>>);

impl Reservation {
    /// Whether it could grow to `bytes`, rounded down to whole blocks.
    pub(in crate::format) fn grows_to(&mut self, bytes: usize) -> bool {
        while self.0.len() < bytes / BLOCK {
            let mut block = Vec::new();
            if std::hint::black_box(&mut block).try_reserve_exact(BLOCK).is_err() {
                return false;
            }
            self.0.push(block);
        }
        true
    }
}

/// Whether there is memory for what the readers make of `text`.
pub(super) fn fits_when_parsed(text: &str) -> bool {
    let (mut reservation, mut need, mut for_longest_line) = (Reservation::default(), 0_usize, 0);
    text.len() < BLOCK / PER_OTHER_LINE
        || text.lines().all(|line| {
            let is_of_tree = line.starts_with([' ', '\t']) && line.trim_ascii_start().starts_with('(');
            let brackets = line.bytes().filter(|&byte| byte == b')').count();
            need += PER_BRACKET * brackets + if is_of_tree { PER_LINE_OF_A_TREE } else { PER_OTHER_LINE };
            // A short line's share is lost in the rounding.
            if line.len() > BLOCK / 1000 {
                let separators = line.matches([',', ';', '|', '\t']).count();
                let for_this_line = PER_BYTE_OF_A_LINE * line.len() + PER_SEPARATOR_OF_A_LINE * separators;
                for_longest_line = for_this_line.max(for_longest_line);
            }
            reservation.grows_to(need + for_longest_line)
        })
}
