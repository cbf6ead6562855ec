//! The features of a training set, numbered and packed.

use rustc_hash::FxHashMap;
use treewise_core::example::Example;
use treewise_core::{Error, Progress, Result, memory};

use crate::kernel::{Feature, FeatureMap};
use crate::learn::dual::linear::SparseRows;

/// Beyond so many entries, most features that only one example has are left out. They would be most of the model.
const MANY_ENTRIES: usize = 10_000_000;
const SAMPLE: usize = 500;
const EXAMPLES_AT_ONCE: usize = 128;
/// In the table, in each thread's weights and in the model.
const BYTES_PER_COLUMN: usize = 80;

/// What is kept of a feature, so that it can be named later.
pub(super) struct Column {
    pub(super) key: u64,
    /// The first example that has it.
    pub(super) example: u32,
    pub(super) term: u32,
    pub(super) unit: f32,
}

pub(super) struct Table {
    /// They are numbered from 1, after the bias.
    pub(super) columns: Vec<Column>,
    /// For each example; empty for one that is not learnt from.
    pub(super) rows: SparseRows,
}

/// Two Bloom filters of one hash each, for the keys that were met once and twice.
struct Sketch {
    bits: Vec<[u64; 2]>,
    repeated: usize,
}

impl Sketch {
    fn slot(&self, key: u64) -> (usize, u64) {
        ((key >> 6) as usize % self.bits.len(), 1 << (key % 64))
    }

    fn add(&mut self, key: u64) {
        let (slot, bit) = self.slot(key);
        let [once, twice] = &mut self.bits[slot];
        self.repeated += usize::from(*once & !*twice & bit != 0);
        (*once, *twice) = (*once | bit, *twice | (*once & bit));
    }

    fn is_repeated(&self, key: u64) -> bool {
        let (slot, bit) = self.slot(key);
        self.bits[slot][1] & bit != 0
    }
}

/// Computes the features of each example and `prepare`s them on all threads, and hands them to `take` in order.
fn scan(
    map: &FeatureMap,
    examples: &[Option<&Example>],
    progress: &Progress,
    prepare: impl Fn(&mut Vec<Feature>) + Sync,
    mut take: impl FnMut(&[Feature]) -> Result<()>,
) -> Result<()> {
    let of_example = |example: &Option<&Example>| {
        let mut features = example.map_or(Ok(Vec::new()), |example| map.features(example))?;
        prepare(&mut features);
        Ok(features)
    };
    let batches = Vec::from_iter(examples.chunks(EXAMPLES_AT_ONCE));
    let job = |batch: usize| batches[batch].iter().map(of_example).collect::<Result<Vec<_>>>();
    progress
        .run_in_order(batches.len(), job, |_, batch| batch?.iter().try_for_each(|features| take(features)))
}

impl Table {
    pub(super) fn new(
        map: &FeatureMap,
        examples: &[Option<&Example>],
        has_bias: bool,
        progress: &Progress,
    ) -> Result<Self> {
        let refusal =
            |shortage: memory::Shortage| shortage.refusal("the table of features", "lower the fragment size");
        let (step, mut entries) = (examples.len().div_ceil(SAMPLE), 0);
        for example in examples.iter().step_by(step).flatten() {
            entries += step * map.features(example)?.len();
        }
        memory::check(5 * entries).map_err(refusal)?;
        let mut sketch =
            (entries > MANY_ENTRIES).then(|| Sketch { bits: vec![[0; 2]; entries / 16], repeated: 0 });
        if let Some(sketch) = &mut sketch {
            progress.begin("counting fragments".into());
            scan(
                map,
                examples,
                progress,
                |_| {},
                |features| {
                    features.iter().for_each(|feature| sketch.add(feature.key));
                    Ok(())
                },
            )?;
        }
        memory::check(
            4 * entries + BYTES_PER_COLUMN * sketch.as_ref().map_or(entries / 4, |sketch| sketch.repeated),
        )
        .map_err(refusal)?;
        let prepare = |features: &mut Vec<Feature>| {
            if let Some(sketch) = &sketch {
                // In a loop of its own, the cache misses overlap.
                let mut kept = Vec::from_iter(features.iter().map(|feature| sketch.is_repeated(feature.key)))
                    .into_iter();
                features.retain(|_| kept.next() == Some(true));
            }
            features.sort_by_key(|feature| (feature.value as f32).to_bits());
        };
        let (mut numbers, mut columns, mut rows) = (FxHashMap::default(), Vec::new(), SparseRows::default());
        let (mut row, mut example) = (Vec::new(), 0);
        progress.begin("listing fragments".into());
        scan(map, examples, progress, prepare, |features| {
            row.clear();
            row.extend(
                features
                    .iter()
                    .map(|feature| (numbers.get(&feature.key).copied().unwrap_or(0), feature.value as f32)),
            );
            for ((number, _), &Feature { key, term, unit, .. }) in
                row.iter_mut().zip(features).filter(|((number, _), _)| *number == 0)
            {
                columns.push(Column { key, example, term, unit });
                *number = u32::try_from(columns.len())
                    .map_err(|_| Error::Data("there are too many features".into()))?;
                numbers.insert(key, *number);
            }
            row.extend(has_bias.then_some((0, 1.0)));
            example += 1;
            rows.push(&row)
        })?;
        Ok(Self { columns, rows })
    }
}
