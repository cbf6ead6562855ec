//! Word vectors as KeLP, word2vec and gensim write them, and how a word finds its vector.

use treewise_core::format::WordVectors;

fn read(bytes: &[u8]) -> treewise_core::Result<WordVectors> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    WordVectors::read(file.path())
}

#[test]
fn every_writer_s_file_gives_the_same_vectors() {
    let expected = read("é 1 0.5\ndog 0 1".as_bytes()).unwrap();
    for bytes in [
        "2 2\né\t1.0\t0\t1.0,0.5\ndog\t1.0\t0\t0,1\n".as_bytes(),
        "2 2 0 0\né\t1.0\t0\t1.0,0.5\ndog\t1.0\t0\t0,1\n".as_bytes(),
        "é\t1.0\t0\t1.0,0.5\ndog\t1.0\t0\t0,1\n".as_bytes(),
        b"4 2\na\xc3 1 0\n\xc3\xa9 1 0.5\nb\xe2\x82 1 0\ndog 0 1\n",
        "4 2\n 3 4\né 1 0.5\n\t 1 2\ndog 0 1\n".as_bytes(),
        " 0.3 4\né 1 0.5\ndog 0 1\n".as_bytes(),
    ] {
        assert_eq!(read(bytes).unwrap(), expected, "{}", bytes.escape_ascii());
    }
}

#[test]
fn a_short_line_and_latin_1_are_still_refused() {
    for (bytes, cause) in [
        (&b"dog 0 1\ncaf\xe9 1 0\n"[..], ":2:4: the byte 0xE9 is not UTF-8"),
        (b"dog 0 1\n1 0\n", ":2:1: expected a word and 2 numbers"),
        (b"a\t1\t0\t1,2\nb\t1\t0\t1,2,3\n", ":2:1: expected a word and 2 numbers, and found 3"),
    ] {
        let error = read(bytes).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_word_in_lower_case_finds_the_first_vector_with_capitals_unless_it_has_its_own() {
    let vectors = read("Köter 1 0\nKÖTER 0 1\nEssen 1 0\nessen 0 1\nHund::n 0 1".as_bytes()).unwrap();
    for (label, vector) in [
        ("LEX##köter::n", [1.0, 0.0]),
        ("essen", [0.0, 1.0]),
        ("ko\u{308}ter", [1.0, 0.0]),
        ("hund", [0.0, 1.0]),
        ("LEX##hund::n", [0.0, 1.0]),
    ] {
        assert_eq!(vectors.of(label), Some(&vector[..]), "{label}");
    }
}
