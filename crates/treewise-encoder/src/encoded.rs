//! The vectors of a training set, which are computed once. What does not fit in memory goes to a temporary file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use half::bf16;
use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};
use treewise_core::{Error, Progress, Result, memory, parallel};

use crate::Encoder;
use crate::encoder::checked;

/// Enough to keep a thread busy.
const WORDS_PER_THREAD: usize = 600;

pub(crate) struct Encoded {
    /// The numbers for each word.
    size: usize,
    /// Of the first sentences, as the bits of bfloat16. Half precision would overflow in some models.
    held: Vec<Vec<u16>>,
    /// Where each later sentence starts in the file, in numbers, and where the last one ends.
    starts: Vec<u64>,
    file: Mutex<Option<File>>,
}

/// The mean and the reciprocal of the standard deviation of each number of a word.
pub(crate) struct Moments {
    pub(crate) means: Vec<f32>,
    pub(crate) scales: Vec<f32>,
}

/// `sentences` in runs that an encoder takes at once.
pub fn runs<'a, 'w>(sentences: &'a [&'w [&'w str]]) -> impl Iterator<Item = &'a [&'w [&'w str]]> {
    let limit = WORDS_PER_THREAD * rayon::current_num_threads();
    parallel::batches(sentences.iter().map(|words| words.len()), limit).into_iter().map(|run| &sentences[run])
}

fn spill_error(cause: io::Error) -> Error {
    let cause = format!("the encoded sentences cannot be kept here: {cause}; TMPDIR sets another folder");
    Error::file(&std::env::temp_dir(), cause)
}

impl Encoded {
    /// `spare` bytes of the budget are left for training.
    pub(crate) fn new(
        encoder: &dyn Encoder,
        sentences: &[&[&str]],
        spare: usize,
        progress: &Progress,
    ) -> Result<(Self, Moments)> {
        let (size, words) =
            (encoder.shape().size(), sentences.iter().map(|words| words.len()).sum::<usize>());
        progress.begin("encoding".into());
        progress.plan(words);
        let mut encoded = Self { size, held: Vec::new(), starts: vec![0], file: Mutex::new(None) };
        let (mut room, mut sums) = (memory::available().saturating_sub(spare) / 4 * 3, vec![[0.0; 2]; size]);
        for run in runs(sentences) {
            let values = checked(encoder, run)?;
            for word in values.chunks(size) {
                for ([sum, squares], &value) in sums.iter_mut().zip(word) {
                    (*sum, *squares) = (*sum + f64::from(value), *squares + f64::from(value).powi(2));
                }
            }
            let mut rest = &values[..];
            for sentence in run {
                let mut bits = vec![0_u16; sentence.len() * size];
                let values = rest.split_off(..bits.len()).unwrap_or_default();
                bits.reinterpret_cast_mut::<bf16>().convert_from_f32_slice(values);
                room = room.saturating_sub(size_of_val(&bits[..]));
                if room > 0 { encoded.held.push(bits) } else { encoded.spill(&bits).map_err(spill_error)? }
            }
            progress.advance(values.len() / size)?;
        }
        let moments = sums.iter().map(|[sum, squares]| {
            let (mean, mean_square) = (sum / words as f64, squares / words as f64);
            // A number that barely varies is known only to the precision of bfloat16.
            let deviation = (mean_square - mean * mean).max(1e-4 * mean_square).sqrt();
            (mean as f32, if deviation > 1e-10 { deviation.recip() as f32 } else { 0.0 })
        });
        let (means, scales) = moments.unzip();
        Ok((encoded, Moments { means, scales }))
    }

    fn spill(&mut self, bits: &[u16]) -> io::Result<()> {
        let file = match self.file.get_mut().unwrap_or_else(PoisonError::into_inner) {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        self.starts.push(self.starts[self.starts.len() - 1] + bits.len() as u64);
        file.write_all(bytemuck::cast_slice(bits))
    }

    /// Appends the vectors of a sentence to `values`, and gives the number of its words.
    pub(crate) fn read(&self, sentence: usize, values: &mut Vec<f32>) -> Result<usize> {
        let mut spilled = Vec::new();
        if let Some(number) = sentence.checked_sub(self.held.len()) {
            spilled.resize((self.starts[number + 1] - self.starts[number]) as usize, 0);
            if let Some(file) = self.file.lock().unwrap_or_else(PoisonError::into_inner).as_mut() {
                file.seek(SeekFrom::Start(2 * self.starts[number])).map_err(spill_error)?;
                file.read_exact(bytemuck::cast_slice_mut(&mut spilled)).map_err(spill_error)?;
            }
        }
        let bits = self.held.get(sentence).unwrap_or(&spilled);
        // A bfloat16 is the upper half of a float.
        values.extend(bits.iter().map(|&bits| f32::from_bits(u32::from(bits) << 16)));
        Ok(bits.len() / self.size)
    }
}
