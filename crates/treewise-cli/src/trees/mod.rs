//! `treewise trees`

mod convert;
mod stats;

commands! {
    Stats(stats::Stats),
    Convert(convert::Convert),
}
