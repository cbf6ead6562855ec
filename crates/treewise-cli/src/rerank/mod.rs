//! `treewise rerank`

mod apply;
mod train;

commands! {
    Train(Box<train::Train>),
    Apply(apply::Apply),
}
