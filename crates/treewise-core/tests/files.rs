//! Encodings, compression and atomic writes.

use std::fs;
use std::io::Write;

use treewise_core::Error;
use treewise_core::format::{
    Encoding, Input, OnMalformed, Treebank, WordVectors, read_lines, read_word_list, write_atomically,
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

fn in_encoding(file: &tempfile::NamedTempFile, name: &str) -> Input {
    Input::new(file.path()).with_encoding(name.parse::<Encoding>().unwrap())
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
    let ways: [Vec<u8>; 9] = [
        marked.clone().into(),
        TEXT.replace('\n', "\r\n").into(),
        TEXT.replace('\n', "\r").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        gzip(TEXT.as_bytes()),
        [gzip(&TEXT.as_bytes()[..5]), gzip(&TEXT.as_bytes()[5..])].concat(),
        [gzip(TEXT.as_bytes()), vec![0; 100_000]].concat(),
        zstd::encode_all(TEXT.as_bytes(), 0).unwrap(),
    ];
    for (way, bytes) in ways.iter().enumerate() {
        let trees: Vec<_> = read(bytes).unwrap().trees.iter().map(|placed| placed.tree.to_string()).collect();
        assert_eq!(trees, ["(S (N café) (V é))"], "way {way}");
    }
}

#[test]
fn a_declared_encoding_is_used_unless_a_byte_order_mark_gives_another() {
    let latin: Vec<u8> = TEXT.chars().map(|character| character as u8).collect();
    let marked = format!("\u{feff}{TEXT}");
    for (name, bytes, tree) in [
        ("windows-1252", &latin[..], "(S (N café) (V é))"),
        ("Latin-1", &gzip(&latin), "(S (N café) (V é))"),
        ("utf_16le", &utf16(TEXT), "(S (N café) (V é))"),
        ("cp1250", marked.as_bytes(), "(S (N café) (V é))"),
        ("cp1250", &utf16(&marked), "(S (N café) (V é))"),
        ("iso-8859-2", b"(N \xb3\xb1ka)", "(N łąka)"),
        ("iso-8859-7", b"(N \xed\xe1\xe9)", "(N ναι)"),
        // The second byte of this character is a backslash in ASCII.
        ("shift_jis", b"(N \x95\x5c)", "(N 表)"),
    ] {
        let treebank = Treebank::read(&[in_encoding(&saved(bytes), name)], OnMalformed::Stop).unwrap();
        assert_eq!(treebank.trees[0].tree.to_string(), tree, "{name}");
        assert!(treebank.notes.is_empty());
    }
    for name in ["klingon", "", "replacement"] {
        assert!(matches!(name.parse::<Encoding>(), Err(Error::Setting { name: "encoding", .. })));
    }
}

#[test]
fn no_flipped_bit_of_a_packed_file_gives_other_trees() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["trees.zst", "trees.gz"] {
        let path = folder.path().join(name);
        write_atomically(&path, |out| out.write_all(TEXT.as_bytes())).unwrap();
        let packed = fs::read(&path).unwrap();
        for bit in 0..8 * packed.len() {
            let mut damaged = packed.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            if let Ok(treebank) = read(&damaged) {
                let trees = Vec::from_iter(treebank.trees.iter().map(|placed| placed.tree.to_string()));
                assert_eq!(trees, ["(S (N café) (V é))"], "{name}, bit {bit}");
            }
        }
    }
}

#[test]
fn bytes_outside_the_encoding_are_an_error_that_cannot_be_skipped() {
    let file = saved(b"(N a)\r(N caf\xe9 )");
    for (input, cause) in [
        (Input::new(file.path()), "not UTF-8; name the encoding, such as --encoding windows-1252"),
        (in_encoding(&file, "shift_jis"), "not Shift_JIS, which a byte-order mark or --encoding declares"),
    ] {
        let Err(Error::Input(fault)) = Treebank::read(&[input], OnMalformed::Skip) else { panic!("{cause}") };
        assert_eq!((fault.place.line, fault.place.column, &*fault.excerpt), (2, 7, "(N caf"));
        assert!(fault.cause.starts_with(&format!("the byte 0xE9 is {cause}")), "{fault}");
        assert!(!fault.is_skippable());
    }
}

#[test]
fn damaged_files_are_refused_with_the_cause() {
    let packed = gzip(TEXT.as_bytes());
    for (bytes, cause) in [
        (&packed[..packed.len() - 6], "cannot unpack this gzip file"),
        (&[&packed[..], b"\0\0 and some more text"].concat(), "cannot unpack this gzip file"),
        (b"(N \xc3\xa9)\n(N a\xff)", ":2:5: the byte 0xFF is not UTF-8"),
        (b"\xef\xbb\xbf(N \xc3", ":1:4: the byte 0xC3 is not UTF-8, which a byte-order mark"),
        (b"\xff\xfe(\0\0\xd8)\0", ":1:2: the byte 0x00 is not UTF-16LE"),
        (&utf16(TEXT), "needs --encoding utf-16le"),
        (b"(N a)\n\0\0", ":2:1: a NUL byte"),
        (b"PK\x03\x04....", "this workbook or zip file is damaged"),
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
        utf16("\u{feff}“Go”\n\nto bed"),
        "“Go”\r\rto bed".into(),
    ] {
        assert_eq!(read_lines(&[saved(&bytes)]).unwrap().0, ["“Go”", "", "to bed"], "{bytes:?}");
    }
    let decomposed = read("(N é)\n(N cafe\u{301})".as_bytes()).unwrap();
    assert_eq!(decomposed.trees[1].tree, "(N café)".parse().unwrap());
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
fn word_vectors_are_read_with_or_without_a_header() {
    let parse = |text| WordVectors::read(saved(text));
    assert_eq!(parse("2 2\na 1 0\n. . . 0 2 \n").unwrap(), parse("a 3 0\n\n. . . 0 1\na 0 1").unwrap());
    for (text, fault) in [
        ("a 1 0\nb 1", ":2:1: expected a word and 2"),
        ("a 1 0\nb 1 x", ":2:5"),
        ("3 2\na 1 0", "promises 3"),
    ] {
        assert!(parse(text).unwrap_err().to_string().contains(fault), "{text}");
    }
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
    let marked = utf16(&format!("\u{feff}{VECTORS}"));
    for bytes in [&binary, &gzip(&[&binary[..], b"\n"].concat()), &marked, long.as_bytes()] {
        assert_eq!(read(bytes).unwrap(), read(VECTORS.as_bytes()).unwrap());
    }
    let latin_binary = [&b"2 2\ncaf\xe9"[..], &binary["2 2\ncafé".len()..]].concat();
    for (name, bytes) in [
        ("utf-16le", &utf16(VECTORS)[..]),
        ("cp1252", b"caf\xe9 0.3 -0.7\ndog 1 2"),
        ("cp1252", &latin_binary),
    ] {
        let vectors = WordVectors::read(in_encoding(&saved(bytes), name));
        assert_eq!(vectors.unwrap(), read(VECTORS.as_bytes()).unwrap());
    }
    let cut_word = [&b"2 2\ncaf\xc3"[..], &binary["2 2\ncafé".len()..]].concat();
    assert_eq!(read(&cut_word).unwrap(), read(b"dog 1 2").unwrap());
    for (bytes, cause) in [
        (
            &[&b"2 2\nna\xefve"[..], &binary["2 2\ncafé".len()..]].concat()[..],
            r#"word 1, "na\xefve", is not UTF-8"#,
        ),
        (&[long.as_bytes(), b"na\xefve 1 2"].concat(), ":9003:3: the byte 0xEF is not UTF-8"),
        (&binary[..binary.len() - 1], "cut short"),
        (format!("{long}cat 1").as_bytes(), ":9003:1: expected a word and 2 numbers"),
        (b"9000000 300\n", "the limit of 2³⁰ numbers"),
    ] {
        let error = read(bytes).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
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
