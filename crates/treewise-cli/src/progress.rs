//! Standard error, which a progress bar shares with the messages.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use treewise_core::Progress;

use crate::failure::note;

const TICK: Duration = Duration::from_millis(200);
/// Where there is no terminal for a bar, such as in a log: the wait for the first line, and for
/// each later one.
const FIRST_LINE: Duration = Duration::from_secs(3);
const NEXT_LINE: Duration = Duration::from_secs(15);

/// The bar that is on the screen.
static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

fn current_bar() -> Option<ProgressBar> {
    BAR.lock().ok()?.clone()
}

fn set_bar(bar: Option<ProgressBar>) {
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

/// Runs `work` while another thread shows how far it is. `title` serves until it names a stage.
pub(crate) fn watch<T>(title: &str, work: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::new();
    std::thread::scope(|scope| {
        // Dropping the sender ends the watcher.
        let (_running, ended) = mpsc::channel();
        scope.spawn(move || show(title, progress, &ended));
        work(progress)
    })
}

fn show(title: &str, progress: &Progress, ended: &Receiver<()>) {
    let style =
        ProgressStyle::with_template("{bar:24} {wide_msg}").unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(1).with_style(style);
    let (mut stage, mut stage_start) = (String::new(), Instant::now());
    let mut next_line = Instant::now() + FIRST_LINE;
    while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
        announce(progress);
        if stage != progress.stage() {
            (stage, stage_start) = (progress.stage(), Instant::now());
        }
        let done = progress.done();
        let planned = progress.planned().max(done);
        if done == 0 || done == planned || stage_start.elapsed() < TICK {
            continue;
        }
        // Early stopping can only shorten it.
        let left = stage_start.elapsed().as_secs_f64() * (planned - done) as f64 / done as f64;
        let left = HumanDuration(Duration::from_secs(left.ceil() as u64));
        let name = if stage.is_empty() { title } else { &stage };
        let message = format!("{name}: {}%, up to {left} left", 100 * done / planned);
        if !bar.is_hidden() {
            set_bar(Some(bar.clone()));
            bar.set_length(planned);
            bar.set_position(done);
            bar.set_message(message);
        } else if Instant::now() >= next_line {
            say(message);
            next_line += NEXT_LINE;
        }
    }
    bar.finish_and_clear();
    set_bar(None);
    announce(progress);
}

fn announce(progress: &Progress) {
    progress.take_announcements().iter().for_each(note);
}
