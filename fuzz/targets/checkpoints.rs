#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| treewise_fuzz::run("checkpoints", input));
