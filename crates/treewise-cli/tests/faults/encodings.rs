//! Every command takes the encoding of all its text files from `--encoding`.

use std::collections::BTreeSet;

use super::commands::runs;

/// UTF-16 without a byte-order mark cannot be read by chance, as ASCII in a code page could.
#[test]
fn every_command_reads_its_text_files_in_the_declared_encoding() {
    for run in runs() {
        let folder = run.folder();
        let texts: BTreeSet<&str> = run.inputs().filter(|name| !name.ends_with(".model")).collect();
        for name in &texts {
            folder.write(name, Vec::from_iter(folder.text(name).encode_utf16().flat_map(u16::to_le_bytes)));
        }
        if !texts.is_empty() {
            folder.fails(&run.line(), 1, "--encoding utf-16le");
        }
        folder.succeeds(&format!("{} --encoding utf-16le", run.line()));
    }
}
