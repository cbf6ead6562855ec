//! Ending on Ctrl-C or `kill` without leaving temporary files behind.

use std::ffi::c_int;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level;
use treewise_core::format::abandon_writes;

use crate::progress::clear_bar;

/// A dedicated thread ends the process, so no computation has to poll for a signal.
pub(crate) fn end_tidily_on_signals() {
    // Without the thread, the signals keep their usual effect.
    let (ready, is_ready) = std::sync::mpsc::channel::<()>();
    let _ = std::thread::Builder::new().spawn(move || {
        let Ok(mut signals) = Signals::new(unclaimed()) else { return };
        drop(ready);
        // Once SIGXFSZ is caught, a write beyond `ulimit -f` fails as it does on a full disk.
        let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) else { return };
        abandon_writes();
        clear_bar();
        // A shell stops its loop only if the signal itself ends us, but that spares a container's first process.
        if std::process::id() != 1 {
            let _ = low_level::emulate_default_handler(signal);
        }
        low_level::exit(128 + signal);
    });
    let _ = is_ready.recv();
}

/// The signals that are neither ignored, as under `nohup`, nor handled by a program that calls us.
fn unclaimed() -> Vec<c_int> {
    let Ok(status) = std::fs::read_to_string("/proc/self/status") else {
        return vec![SIGINT, SIGTERM, SIGXFSZ];
    };
    let claimed = status
        .lines()
        .filter_map(|line| line.strip_prefix("SigIgn:").or_else(|| line.strip_prefix("SigCgt:")))
        .filter_map(|mask| u128::from_str_radix(mask.trim(), 16).ok())
        .fold(0, |all, mask| all | mask);
    let is_unclaimed = |signal: &c_int| claimed & (1 << (signal - 1)) == 0;
    [SIGHUP, SIGINT, SIGTERM, SIGXFSZ].into_iter().filter(is_unclaimed).collect()
}
