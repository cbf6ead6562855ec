//! `treewise attach`

mod compare;
mod eval;
mod forests;
mod options;
mod tables;
mod train;

pub(crate) use train::write_kernels;

commands! {
    Compare(compare::Compare),
    Train(train::Train),
    Eval(eval::Eval),
    Forests(forests::WriteForests),
}
