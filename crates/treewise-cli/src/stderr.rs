//! Standard error, which the messages share with the progress bar.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Mutex;

use indicatif::ProgressBar;

/// The bar that is on the screen.
static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

fn current_bar() -> Option<ProgressBar> {
    BAR.lock().ok()?.clone()
}

pub(crate) fn set_bar(bar: Option<ProgressBar>) {
    let _ = BAR.lock().map(|mut shown| *shown = bar);
}

pub(crate) fn clear_bar() {
    current_bar().iter().for_each(ProgressBar::finish_and_clear);
}

/// Writes a line above the bar. Unlike `eprintln!`, it does not panic when standard error is closed.
pub(crate) fn say(message: impl Display) {
    let print = || drop(writeln!(io::stderr(), "{message}"));
    match current_bar() {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}
