//! How much the parser's own scores count.

use treewise_core::format::ScoredTree;

use super::evaluate::Brackets;

/// A parse that lies further behind has no chance anyway, and one without a probability stays finite.
const WIDEST_GAP: f64 = 1e6;

/// Each parse's score less the highest.
pub(super) fn gaps(list: &[ScoredTree]) -> Vec<f64> {
    let highest = list.iter().map(|parse| parse.score).fold(f64::NEG_INFINITY, f64::max);
    let gap = |score: f64| if score == highest { 0.0 } else { (score - highest).max(-WIDEST_GAP) };
    list.iter().map(|parse| gap(parse.score)).collect()
}

/// The factor that turns the gaps into the log odds of being a list's best parse, at their most
/// likely. It lets the same settings serve parsers whose scores have different scales.
pub(super) fn calibration(gaps: &[Vec<f64>], brackets: &[Vec<Brackets>]) -> f64 {
    let slope = |factor: f64| -> f64 {
        let of_list = |(gaps, brackets): (&Vec<f64>, &Vec<Brackets>)| {
            let fewest = brackets.iter().map(Brackets::errors).min();
            let possible = || gaps.iter().copied().zip(brackets).filter(|&(gap, _)| gap > -WIDEST_GAP);
            let best = possible().filter(|(_, own)| Some(own.errors()) == fewest).map(|(gap, _)| gap);
            let odds = || possible().map(|(gap, _)| (gap, (factor * gap).exp()));
            let expected =
                || odds().map(|(gap, odds)| gap * odds).sum::<f64>() / odds().map(|own| own.1).sum::<f64>();
            best.reduce(f64::max).map_or(0.0, |best| best - expected())
        };
        gaps.iter().zip(brackets).map(of_list).sum()
    };
    // The likelihood is concave. Where it has no peak, as on a few lists, the bounds decide.
    let sizes = || gaps.iter().flatten().filter(|&&gap| gap < 0.0 && gap > -WIDEST_GAP).map(|gap| -gap);
    let usual = Some(treewise_core::score::mean(sizes())).filter(|&size| size > 1e-100).unwrap_or(1.0);
    let (mut low, mut high) = (0.1 / usual, 100.0 / usual);
    for _ in 0..12 {
        let middle = (low * high).sqrt();
        *(if slope(middle) > 0.0 { &mut low } else { &mut high }) = middle;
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
    let best = smoothed.zip(-16i32..).max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.abs().cmp(&a.1.abs())));
    weight(best.map_or(0, |(_, step)| step))
}
