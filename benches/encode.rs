//! For `encoder_speed.py`: for each line of standard input, encodes its batches and prints the seconds taken.

use std::time::Instant;

use treewise_core::Progress;
use treewise_encoder::{Encoder, Precision, PretrainedSettings};

#[derive(clap::Parser)]
struct Arguments {
    name: String,
    layers: usize,
    precision: String,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (arguments, mut settings): (Arguments, _) = (clap::Parser::parse(), PretrainedSettings::default());
    settings.layers = Some(vec![arguments.layers]);
    settings.precision = serde_json::from_value::<Precision>(arguments.precision.into())?;
    let encoder = settings.open(&arguments.name, &Progress::new())?;
    for line in std::io::stdin().lines() {
        let (batches, start): (Vec<Vec<Vec<String>>>, _) = (serde_json::from_str(&line?)?, Instant::now());
        for batch in &batches {
            let sentences =
                Vec::from_iter(batch.iter().map(|words| Vec::from_iter(words.iter().map(String::as_str))));
            std::hint::black_box(encoder.encode(&Vec::from_iter(sentences.iter().map(Vec::as_slice)))?);
        }
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}
