//! The words that the network does not list. It gives each tag a probability of escape, which counts
//! divide among rare words, known words that are new to the tag, and the classes of unknown words.

use super::counts::{Pair, RARE, WordCounts, total};

/// How much of each pair's count goes to pairs that were never seen.
pub(super) const DISCOUNT: f32 = 0.8;
/// How many words the next wider class counts for in a class's tags.
const PRIOR_WORDS: f32 = 4.0;

/// Rows with a number for each tag.
#[derive(Clone, Debug)]
struct ByTag {
    tags: usize,
    values: Vec<f32>,
}

impl ByTag {
    fn new(rows: usize, tags: usize, value: f32) -> Self {
        Self { tags, values: vec![value; rows * tags] }
    }

    fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.tags..][..self.tags]
    }

    fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.values[row * self.tags..][..self.tags]
    }
}

#[derive(Clone, Debug)]
pub(super) struct Escapes {
    /// For each class, the probability of an unknown word of it, given the tag and an escape.
    unknown: ByTag,
    /// For each class, how well it suits each tag.
    suitability: ByTag,
    /// For each tag, how readily its words take each other tag.
    conversions: ByTag,
    /// By tag: what turns a weight into a probability, for a known word that is new to it and for a
    /// rare pair.
    new_scale: Vec<f32>,
    rare_scale: Vec<f32>,
    /// By tag: the share of its tokens that escape.
    pub(super) rates: Vec<f32>,
}

impl Escapes {
    pub(super) fn new(counts: &WordCounts, tags: usize, is_listed: impl Fn(&Pair) -> bool) -> Self {
        let (guesses, sizes) = guess_tags(counts, tags);
        let mut suitability = guesses.clone();
        for row in suitability.values.chunks_mut(tags) {
            row.iter_mut().zip(guesses.row(0)).for_each(|(own, all)| *own = (*own / all).sqrt());
        }
        let mut escapes = Self {
            unknown: guesses,
            suitability,
            conversions: conversions(counts, tags),
            new_scale: vec![1.0; tags],
            rare_scale: vec![0.0; tags],
            rates: vec![0.0; tags],
        };

        // For each tag, in weighted tokens; the singletons start from a small prior.
        let (mut all, mut rare, mut spared) = (vec![1e-6; tags], vec![0.0; tags], vec![1e-6; tags]);
        let mut singletons = vec![[0.5; 2]; tags];
        let (mut new_sums, mut row) = (vec![0.0; tags], vec![0.0; tags]);
        for (pairs, &class) in counts.by_word().zip(&counts.word_classes) {
            for pair in pairs {
                let (tag, token) = (usize::from(pair.tag), pair.weight / pair.count as f32);
                all[tag] += pair.weight;
                spared[tag] += DISCOUNT * token;
                rare[tag] += if is_listed(pair) { 0.0 } else { kept(pair) };
                singletons[tag][usize::from(pairs.len() == 1)] += if pair.count == 1 { token } else { 0.0 };
            }
            escapes.fill_new(pairs, class, &mut row);
            new_sums.iter_mut().zip(&row).for_each(|(sum, &own)| *sum += f64::from(own));
        }
        for (class, size) in sizes.iter().enumerate() {
            escapes.unknown.row_mut(class).iter_mut().for_each(|guess| *guess *= size);
        }
        for tag in 0..tags {
            let ([known, unknown], escaping) = (singletons[tag], rare[tag] + spared[tag]);
            let unseen = spared[tag] / escaping / (known + unknown);
            escapes.new_scale[tag] = unseen * known / new_sums[tag] as f32;
            (escapes.rare_scale[tag], escapes.rates[tag]) = (escaping.recip(), escaping / all[tag]);
            let sum: f32 = escapes.unknown.values[tag..].iter().step_by(tags).sum();
            escapes.unknown.values[tag..]
                .iter_mut()
                .step_by(tags)
                .for_each(|own| *own *= unseen * unknown / sum);
        }
        escapes
    }

    /// For each tag, the probability after an escape of the word with these `pairs`, or without any
    /// of an unknown word.
    pub(super) fn fill(
        &self,
        pairs: &[Pair],
        class: u32,
        is_listed: impl Fn(&Pair) -> bool,
        out: &mut [f32],
    ) {
        if pairs.is_empty() {
            return out.copy_from_slice(self.unknown.row(class as usize));
        }
        self.fill_new(pairs, class, out);
        for pair in pairs.iter().filter(|pair| !is_listed(pair)) {
            out[usize::from(pair.tag)] += kept(pair) * self.rare_scale[usize::from(pair.tag)];
        }
    }

    fn fill_new(&self, pairs: &[Pair], class: u32, out: &mut [f32]) {
        out.fill(0.0);
        let count = total(pairs) as f32;
        // A frequent word has had its chances to show its tags.
        let readiness = pairs.iter().map(|pair| pair.weight).sum::<f32>() / count;
        for pair in pairs {
            let (share, row) = (readiness * pair.count as f32 / count, self.conversions.row(pair.tag.into()));
            out.iter_mut().zip(row).for_each(|(sum, conversion)| *sum += share * conversion);
        }
        let factors = self.suitability.row(class as usize).iter().zip(&self.new_scale);
        out.iter_mut().zip(factors).for_each(|(own, (suitability, scale))| *own *= suitability * scale);
    }
}

fn kept(pair: &Pair) -> f32 {
    pair.weight * (1.0 - DISCOUNT / pair.count as f32)
}

/// For each class, the distribution of its rare words' tags, smoothed by the next wider class; and
/// the weight of the words that have it as their narrowest.
fn guess_tags(counts: &WordCounts, tags: usize) -> (ByTag, Vec<f32>) {
    let classes = &counts.classes;
    let (mut guesses, mut sizes) = (ByTag::new(classes.len(), tags, 0.0), vec![0.5; classes.len()]);
    for (pairs, &class) in
        counts.by_word().zip(&counts.word_classes).filter(|(pairs, _)| total(pairs) <= RARE)
    {
        for pair in pairs {
            let weight = pair.weight / total(pairs) as f32;
            guesses.row_mut(class as usize)[usize::from(pair.tag)] += weight;
            sizes[class as usize] += weight;
        }
    }
    for (class, &(_, wider)) in classes.iter().enumerate().skip(1).rev() {
        let own = guesses.row(class).to_vec();
        guesses.row_mut(wider as usize).iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
    }
    for (class, &(_, wider)) in classes.iter().enumerate() {
        let prior =
            if class == 0 { vec![1.0 / tags as f32; tags] } else { guesses.row(wider as usize).to_vec() };
        let own = guesses.row_mut(class);
        let sum = own.iter().sum::<f32>() + PRIOR_WORDS;
        own.iter_mut().zip(prior).for_each(|(own, prior)| *own = (*own + PRIOR_WORDS * prior) / sum);
    }
    (guesses, sizes)
}

/// For each tag, the share of its words that were seen with each other tag just once.
fn conversions(counts: &WordCounts, tags: usize) -> ByTag {
    let (mut found, mut words) = (ByTag::new(tags, tags, 0.02), vec![5.0; tags]);
    for pairs in counts.by_word() {
        let count = total(pairs) as f32;
        for pair in pairs {
            let share = pair.count as f32 / count;
            words[usize::from(pair.tag)] += share;
            for other in pairs.iter().filter(|other| other.count == 1 && other.tag != pair.tag) {
                found.row_mut(pair.tag.into())[usize::from(other.tag)] += pair.count as f32 / (count - 1.0);
            }
        }
    }
    for (tag, words) in words.into_iter().enumerate() {
        found.row_mut(tag).iter_mut().for_each(|own| *own /= words);
    }
    found
}
