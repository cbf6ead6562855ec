//! Scaled dot-product attention within one window, with rotary positions and a cache of keys and values.

use rten_simd::SimdOp;
use rten_vecmath::Softmax;
use treewise_core::parallel;
use treewise_nn::matrix::{Write, multiply, strided};

use crate::config::Config;

/// The queries whose scores are held at once. A causal model skips the keys after each block.
const BLOCK: usize = 60;
/// From so many keys on, heads are worth a thread each.
const PARALLEL_KEYS: usize = 128;

/// The sine and the cosine of each rotary angle, for a run of positions.
pub(crate) fn angles(config: &Config, positions: std::ops::Range<usize>) -> Vec<(f32, f32)> {
    let of_position =
        |position: usize| config.frequencies.iter().map(move |turn| (position as f32 * turn).sin_cos());
    positions.flat_map(of_position).collect()
}

/// Turns the queries and keys of each piece by its `angles`. A dimension's partner lies half the turned part further.
pub(crate) fn rotate(config: &Config, projected: &mut [f32], angles: &[(f32, f32)]) {
    let ((queries, keys), pairs) = (config.attention_widths(), config.frequencies.len());
    for (piece, angles) in projected.chunks_mut(queries + 2 * keys).zip(angles.chunks(pairs.max(1))) {
        for head in piece[..queries + keys].chunks_mut(config.head_width) {
            let (firsts, seconds) = head.split_at_mut(pairs);
            for ((first, second), (sine, cosine)) in firsts.iter_mut().zip(seconds).zip(angles) {
                (*first, *second) = (*first * cosine - *second * sine, *second * cosine + *first * sine);
            }
        }
    }
}

/// Writes what each piece attends to into `mixed`. `projected` has each one's queries, keys and values. A `cache` has
/// the keys and values of earlier pieces, and gains these.
pub(crate) fn attend(config: &Config, projected: &[f32], cache: Option<&mut Vec<f32>>, mixed: &mut [f32]) {
    let ((queries, keys), size) = (config.attention_widths(), config.head_width);
    let (stride, count) = (queries + 2 * keys, mixed.len() / queries);
    let (memory, memory_stride, total) = match cache {
        Some(cache) => {
            projected.chunks(stride).for_each(|piece| cache.extend_from_slice(&piece[queries..]));
            (&cache[..], 2 * keys, cache.len() / (2 * keys))
        }
        None => (&projected[queries..], stride, count),
    };
    let visible = |query: usize| if config.causal.is_some() { total - count + query + 1 } else { total };
    let scale = (size as f32).sqrt().recip();
    let of_head = |head: usize| {
        let memory = &memory[head / (config.heads / config.key_heads) * size..];
        let (mut results, mut scores) = (vec![0.0; count * size], Vec::new());
        for (first, results) in (0..).step_by(BLOCK).zip(results.chunks_mut(BLOCK * size)) {
            let (rows, columns) = (results.len() / size, visible(first + results.len() / size - 1));
            let [of_keys, of_values] =
                [0, keys].map(|start| strided(&memory[start..], [columns, size], memory_stride));
            let of_queries = strided(&projected[first * stride + head * size..], [rows, size], stride);
            scores.resize(rows * columns, 0.0);
            multiply(&mut scores, Write::Replace, of_queries, of_keys.transposed());
            for (query, scores) in (first..).zip(scores.chunks_mut(columns)) {
                let (earlier, later) = scores.split_at_mut(visible(query));
                earlier.iter_mut().for_each(|score| *score *= scale);
                Softmax::new_mut(earlier).dispatch();
                // Denormal weights would make the next product very slow.
                earlier.iter_mut().for_each(|weight| *weight = if *weight < 1e-20 { 0.0 } else { *weight });
                later.fill(0.0);
            }
            multiply(results, Write::Replace, strided(&scores, [rows, columns], columns), of_values);
        }
        results
    };
    let heads: Vec<_> = match total {
        ..PARALLEL_KEYS => (0..config.heads).map(of_head).collect(),
        _ => parallel::map(0..config.heads, of_head),
    };
    for (piece, mixed) in mixed.chunks_mut(queries).enumerate() {
        mixed
            .chunks_mut(size)
            .zip(&heads)
            .for_each(|(part, head)| part.copy_from_slice(&head[piece * size..][..size]));
    }
}
