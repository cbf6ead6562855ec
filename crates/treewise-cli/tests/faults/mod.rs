//! What every command does with a bad path, a full disk, a closed pipe, a signal or an odd value,
//! and the keys of its JSON.
#![cfg(unix)]

mod commands;
mod encodings;
mod keys;
mod outputs;
mod signals;
mod values;
