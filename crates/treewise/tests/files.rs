//! Encodings, compression and folders.

use std::fs;
use std::io::Write;

use treewise::format::{OnMalformed, Treebank, write_atomically};

const TEXT: &str = "(S (N café)\n  (V é))\n";

fn read(bytes: &[u8]) -> treewise::Result<Treebank> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    Treebank::read(&[file], OnMalformed::Stop)
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_way_of_saving_gives_the_same_tree() {
    let marked = format!("\u{feff}{TEXT}");
    let ways: [Vec<u8>; 10] = [
        marked.clone().into(),
        TEXT.replace('\n', "\r\n").into(),
        TEXT.replace('\n', "\r").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        TEXT.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        TEXT.chars().map(|character| character as u8).collect(),
        gzip(TEXT.as_bytes()),
        [gzip(&TEXT.as_bytes()[..5]), gzip(&TEXT.as_bytes()[5..])].concat(),
        zstd::encode_all(TEXT.as_bytes(), 0).unwrap(),
    ];
    for (way, bytes) in ways.iter().enumerate() {
        let trees: Vec<_> = read(bytes).unwrap().trees.iter().map(|placed| placed.tree.to_string()).collect();
        assert_eq!(trees, ["(S (N café) (V é))"], "way {way}");
    }
}

#[test]
fn damaged_files_are_refused_with_the_cause() {
    let packed = gzip(TEXT.as_bytes());
    for (bytes, cause) in [
        (&packed[..packed.len() - 6], "cannot unpack this gzip file"),
        (b"(N \xc3\xa9)\n(N a\xff)", ":2:5: the file is UTF-8, but"),
        (b"(N a)\n\0\0", ":2:1: a NUL byte"),
        (b"PK\x03\x04....", "zip"),
    ] {
        let error = read(bytes).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_folder_is_read_in_name_order_without_its_documents() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("b")).unwrap();
    for (name, text) in [
        ("notice.mrg", "(N 3)"),
        ("b/x", "(N 2)"),
        ("a.txt", "(N 1)"),
        ("a.txt~", "(N 1)"),
        ("README", "Trees (in brackets)"),
        ("LICENSE.txt", "CC"),
        (".DS_Store", "\0"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let treebank = Treebank::read(&[folder.path()], OnMalformed::Stop).unwrap();
    let trees: Vec<_> = treebank.trees.iter().map(|placed| placed.tree.to_string()).collect();
    assert_eq!(trees, ["(N 1)", "(N 2)", "(N 3)"]);
    assert_eq!(treebank.notes.len(), 2);
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    fs::write(&path, "old").unwrap();
    let outcome = write_atomically(&path, |out| {
        out.write_all(&[0; 100_000])?;
        Err(std::io::Error::other("disk full"))
    });
    assert!(outcome.unwrap_err().to_string().ends_with("out: cannot be written: disk full"));
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}
