//! `treewise kde`

mod compare;
mod data;
mod flags;
mod parse;
mod train;

commands! {
    Compare(compare::Compare),
    Train(train::Train),
    Parse(parse::Parse),
}
