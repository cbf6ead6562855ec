//! How much the parser's own scores count.

use treewise_core::format::ScoredTree;

use super::evaluate::Brackets;

/// A parse that lies further behind has no chance anyway, and one without a probability stays finite.
const MAX_GAP: f64 = 1e6;

/// Each parse's base score less the highest, which is its gap to the first.
pub(super) fn relative_scores(list: &[ScoredTree]) -> Vec<f64> {
    let highest = list.iter().map(|parse| parse.score).fold(f64::NEG_INFINITY, f64::max);
    let gap = |score: f64| if score == highest { 0.0 } else { (score - highest).max(-MAX_GAP) };
    list.iter().map(|parse| gap(parse.score)).collect()
}

/// Temperature scaling: the factor on the gaps under which a softmax gives the oracle parses the highest
/// likelihood. It lets the same settings serve parsers whose scores have different scales.
pub(super) fn calibration(gaps: &[Vec<f64>], brackets: &[Vec<Brackets>]) -> f64 {
    let gradient = |factor: f64| -> f64 {
        let of_list = |(gaps, brackets): (&Vec<f64>, &Vec<Brackets>)| {
            let fewest = brackets.iter().map(Brackets::errors).min();
            let possible = || gaps.iter().copied().zip(brackets).filter(|&(gap, _)| gap > -MAX_GAP);
            let best = possible().filter(|(_, parse)| Some(parse.errors()) == fewest).map(|(gap, _)| gap);
            let odds = || possible().map(|(gap, _)| (gap, (factor * gap).exp()));
            let expected = || {
                odds().map(|(gap, odds)| gap * odds).sum::<f64>() / odds().map(|(_, odds)| odds).sum::<f64>()
            };
            best.reduce(f64::max).map_or(0.0, |best| best - expected())
        };
        gaps.iter().zip(brackets).map(of_list).sum()
    };
    // The log likelihood is concave, so bisection on its gradient finds the peak. Where it has none, as on
    // a few lists, the bounds decide.
    let sizes = || gaps.iter().flatten().filter(|&&gap| gap < 0.0 && gap > -MAX_GAP).map(|gap| -gap);
    let mean_gap = Some(treewise_core::score::mean(sizes())).filter(|&size| size > 1e-100).unwrap_or(1.0);
    let (mut low, mut high) = (0.1 / mean_gap, 100.0 / mean_gap);
    for _ in 0..12 {
        let middle = (low * high).sqrt();
        *(if gradient(middle) > 0.0 { &mut low } else { &mut high }) = middle;
    }
    (low * high).sqrt()
}

/// The weight around `first_guess` at which `f1` is highest. F1 is jagged in the weight, so each is
/// judged together with its neighbours.
pub(super) fn best_weight(first_guess: f64, f1: impl Fn(f64) -> f64) -> f64 {
    const STEPS_TO_DOUBLE: f64 = 4.0;
    const SMOOTHING: [f64; 7] = [1.0, 2.0, 3.0, 4.0, 3.0, 2.0, 1.0];
    let weight = |step: i32| first_guess * (f64::from(step) / STEPS_TO_DOUBLE).exp2();
    let curve: Vec<f64> = (-19..=27).map(|step| f1(weight(step))).collect();
    let smoothed = curve
        .windows(SMOOTHING.len())
        .map(|near| near.iter().zip(SMOOTHING).map(|(f1, share)| f1 * share).sum::<f64>());
    // Of equals, the one nearest to the guess.
    let best = smoothed
        .zip(-16i32..)
        .max_by(|left, right| left.0.total_cmp(&right.0).then(right.1.abs().cmp(&left.1.abs())));
    weight(best.map_or(0, |(_, step)| step))
}
