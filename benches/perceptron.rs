//! The tuned perceptron beside the plain dual form: one epoch, a model for each class, one thread.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Parser;
use treewise_core::Progress;
use treewise_core::format::{OnMalformed, Treebank};
use treewise_core::tree::Forest;
use treewise_learn::learn::{Forests, PerceptronSettings, Utility};
use treewise_parse::attach::{Corpus, Inventory, WordClasses, WordForests};

/// The two forms' scores are compared on every so-manyth training forest.
const CHECK_EVERY: usize = 100;

#[derive(Parser)]
struct Arguments {
    /// The training trees, by absolute path
    train: PathBuf,
    /// How many of them to learn from; the inventory comes from all
    #[arg(long, default_value_t = 2_000)]
    sentences: usize,
    /// `cargo bench` passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Arguments::parse();
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let whole = read(&arguments.train)?;
    let (inventory, train) = (Inventory::new(&whole), whole.shuffled(0).window(0, arguments.sentences));
    let all = WordForests::new(&train, &inventory, true);
    let (classes, settings, progress) =
        (WordClasses::default(), PerceptronSettings::default(), Progress::new());

    println!("{} sentences, {} forests\n", train.sentence_count(), all.count());
    println!("| Class | Stored trees | Tuned (s) | Dual (s) | Largest difference in a score |");
    println!("|---|---|---|---|---|");
    let (mut tuned_total, mut dual_total) = (0.0, 0.0);
    for (class, name) in classes.names().enumerate() {
        let forests = all.with_tags(|tag| classes.class_of(tag) == class);
        let (tuned, tuned_seconds) = timed(|| settings.fit(&forests, None, &progress))?;
        let (dual, dual_seconds) =
            timed(|| settings.fit_dual(settings.kernel()?, &forests, None, &progress))?;
        let stored = tuned.model.stored_trees();
        if stored != dual.model.stored_trees() {
            return Err(format!("the two forms made different mistakes in the class {name}").into());
        }
        let difference = largest_difference(&tuned.model, &dual.model, &forests)?;
        println!("| {name} | {stored} | {tuned_seconds:.3} | {dual_seconds:.1} | {difference:.0e} |");
        tuned_total += tuned_seconds;
        dual_total += dual_seconds;
    }
    println!(
        "\nTuned {tuned_total:.2} s, dual {dual_total:.1} s: {:.0} times as fast",
        dual_total / tuned_total
    );
    Ok(())
}

fn read(path: &Path) -> treewise_core::Result<Corpus> {
    Ok(Corpus::new(&Treebank::read(&[path], OnMalformed::Stop)?, OnMalformed::Stop)?.0)
}

fn timed<T>(work: impl FnOnce() -> treewise_core::Result<T>) -> treewise_core::Result<(T, f64)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64()))
}

fn largest_difference(
    first: &impl Utility,
    second: &impl Utility,
    forests: &dyn Forests,
) -> treewise_core::Result<f64> {
    let (mut buffer, mut largest) = (Forest::new(), 0.0);
    for index in (0..forests.count()).step_by(CHECK_EVERY) {
        let forest = forests.forest(index, &mut buffer);
        let pairs = first.scores(forest)?.into_iter().zip(second.scores(forest)?);
        largest = pairs.map(|(first, second)| (first - second).abs()).fold(largest, f64::max);
    }
    Ok(largest)
}
