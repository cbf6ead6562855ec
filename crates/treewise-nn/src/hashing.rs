//! Hashes of features. Saved models depend on them, so they must never change.

/// Multiplies each part by a factor of its position, and mixes the sum as SplitMix64 does.
#[inline(always)]
pub fn hash<const N: usize>(parts: [u64; N]) -> u64 {
    const FACTORS: [u64; 4] =
        [0x9e37_79b9_7f4a_7c15, 0xc2b2_ae3d_27d4_eb4f, 0x1656_67b1_9e37_79f9, 0x94d0_49bb_1331_11eb];
    let mut state = N as u64;
    for position in 0..N {
        state = state.wrapping_add(parts[position].wrapping_mul(FACTORS[position]));
    }
    state = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    state ^ state >> 27
}

/// Never 0, which can thus stand for no text.
pub fn hash_text(text: &str) -> u64 {
    u64::from(crc32fast::hash(text.as_bytes())) + 1
}
