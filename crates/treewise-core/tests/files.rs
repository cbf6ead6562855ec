//! Encodings, compression and folders.

use std::fs;
use std::io::Write;

use treewise_core::format::{
    OnMalformed, Treebank, WordVectors, read_lines, read_word_list, write_atomically,
};

const TEXT: &str = "(S (N café)\n  (V é))\n";

fn saved(bytes: impl AsRef<[u8]>) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    file
}

fn read(bytes: &[u8]) -> treewise_core::Result<Treebank> {
    Treebank::read(&[saved(bytes)], OnMalformed::Stop)
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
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
        (b"PK\x03\x04....", "a zip file; unpack it"),
        (b"PK\x03\x04....xl/workbook.xml", "an Excel workbook; save it as CSV"),
        (b"{\\rtf1\\ansi It works.}", "rich text"),
        (b"\xff\xfe\0\0(\0\0\0", "UTF-32"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (&gzip(&[&b"a"[..], &[0; 256], b"ustar"].concat()), "a tar archive"),
        (&gzip(&packed), "compressed twice"),
        // A frame whose header asks for a window of 2 GiB.
        (b"\x28\xb5\x2f\xfd\x00\xa8\x01\0\0", "window passes the limit of 128 MiB"),
    ] {
        let error = read(bytes).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn lines_keep_their_numbers_and_their_first_words() {
    for bytes in [
        "“Go”\r\r\n\r\r\nto bed\r\r\n".into(),
        "\u{feff}“Go”\r\n\r\n\u{feff}to bed\r\n\u{1a}".into(),
        utf16("“Go”\n\nto bed"),
        b"\x93Go\x94\r\rto bed".to_vec(),
    ] {
        assert_eq!(read_lines(&[saved(&bytes)]).unwrap().0, ["“Go”", "", "to bed"], "{bytes:?}");
    }
    assert!(read(b"(N a)\n(N caf\xe9)").unwrap().notes[0].ends_with("gives 'é' on line 2"));
    let decomposed = read("(N é)\n(N cafe\u{301})".as_bytes()).unwrap();
    assert!(decomposed.notes[0].contains("line 2 has 'é' as a letter and a separate mark"));
    assert_eq!(decomposed.trees[1].tree.to_string(), "(N cafe\u{301})");
}

#[test]
fn an_endless_line_is_refused() {
    let bomb = zstd::encode_all(&[b'('; 1 << 20][..], 0).unwrap().repeat(5000);
    assert!(read(&bomb).unwrap_err().to_string().ends_with("a line passes the limit of 128 MiB"));
}

#[test]
fn lists_of_words_may_be_joined_or_punctuated() {
    let words = read_word_list(saved("\"The\", a;\n\u{feff}of | as in kind of").path()).unwrap();
    assert!(words.iter().eq(["a", "of", "the"]));
}

#[test]
fn word_vectors_are_the_same_in_every_form() {
    const VECTORS: &str = "2 2\ncafé 0.3 -0.7\ndog 1 2\n";
    let read = |bytes: &[u8]| WordVectors::read(saved(bytes).path());
    let record = |word: &str, values: [f32; 2]| {
        [word.as_bytes(), values.map(f32::to_le_bytes).as_flattened()].concat()
    };
    let binary = [record("2 2\ncafé ", [0.3, -0.7]), record("\ndog ", [1.0, 2.0])].concat();
    // Longer than the piece that is read at a time.
    let long = format!("café 0.3 -0.7{}\ndog 1 2\n", format!("\n{:1000}", "").repeat(9000));
    for bytes in [&binary, &gzip(&[&binary[..], b"\n"].concat()), &utf16(VECTORS), long.as_bytes()] {
        assert_eq!(read(bytes).unwrap(), WordVectors::parse(VECTORS, "f").unwrap());
    }
    for (bytes, cause) in [
        (&binary[..binary.len() - 1], "cut short"),
        (format!("{long}cat 1").as_bytes(), ":9003:1: expected a word and 2 numbers"),
        (b"9000000 300\n", "the limit of 2³⁰ numbers"),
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
        ("a.txt.bak", "(N 1)"),
        ("citation_intent.tsv", "label\ttree\nx\t(N 2b)"),
        ("README", "Trees (in brackets)"),
        ("LICENSE.txt", "CC"),
        (".DS_Store", "\0"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let treebank = Treebank::read(&[folder.path()], OnMalformed::Stop).unwrap();
    let trees: Vec<_> = treebank.trees.iter().map(|placed| placed.tree.to_string()).collect();
    assert_eq!(trees, ["(N 1)", "(N 2)", "(N 2b)", "(N 3)"]);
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
