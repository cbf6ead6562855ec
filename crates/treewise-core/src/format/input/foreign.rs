//! The magic numbers of files that are given by mistake, and what to do with each.

const SAVE_AS_TABLE: &str = "save it as CSV";
const SAVE_AS_WORKBOOK: &str = "save it as .xlsx or CSV";
const SAVE_AS_TEXT: &str = "save it as plain text";
const UNPACK: &str = "unpack it first";
const REPACK: &str = "unpack it first, or use gzip or zstd";

/// Why a file that starts with `head` cannot be read, if it is of a well-known other kind.
pub(super) fn refusal(head: &[u8]) -> Option<String> {
    let mentions = |part: &[u8]| head.windows(part.len()).any(|window| window == part);
    let is_zip = head.starts_with(b"PK\x03\x04");
    let (kind, remedy) = match head {
        _ if is_zip && mentions(b"xl/workbook.bin") => ("a binary workbook", SAVE_AS_WORKBOOK),
        _ if is_zip
            && (mentions(b"xl/work") || mentions(b"xl/_rels") || mentions(b"opendocument.spreadsheet")) =>
        {
            ("a workbook", "text is expected here")
        }
        _ if is_zip && (mentions(b"word/document") || mentions(b"opendocument.text")) => {
            ("a word processor's document", SAVE_AS_TEXT)
        }
        _ if is_zip => ("a zip file", UNPACK),
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', b'&', ..] => ("a bzip2 file", REPACK),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => ("an xz file", REPACK),
        [0x1f, 0x9d, ..] => ("a .Z file", REPACK),
        [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] => ("a file that is compressed twice", UNPACK),
        [b'7', b'z', 0xbc, 0xaf, ..] | [b'R', b'a', b'r', b'!', 0x1a, ..] => ("an archive", UNPACK),
        _ if matches!(head.get(256..262), Some(b"\0ustar")) => ("a tar archive", UNPACK),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => (
            "an old or encrypted file of Excel or Word",
            "save it as .xlsx without a password, CSV or plain text",
        ),
        _ if head.starts_with(b"{\\rtf1") => ("rich text (RTF)", SAVE_AS_TEXT),
        _ if head.starts_with(b"%PDF-") => ("a PDF file", SAVE_AS_TEXT),
        _ if head.starts_with(b"PAR1\x15") => ("a Parquet file", "save it as CSV or JSON Lines"),
        [b'X', b'\n', 0, 0, ..] | [b'R', b'D', b'X', b'2' | b'3', b'\n', ..] => {
            ("R's own data", SAVE_AS_TABLE)
        }
        [0x80, 2, b'}' | b']' | b'c', ..] | [0x80, 4 | 5, 0x95, ..] => ("a Python pickle", "save it as text"),
        [0xba, 0x16, 0x4f, 0x2f, ..] => ("a model of fastText", "give its .vec file"),
        [_, _, _, _, 0, 0, 0, 0, b'{', b'"', ..] => ("a model file", "text is expected here"),
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => ("UTF-32", "save it as UTF-8"),
        _ if head.starts_with(b"version https://git-lfs") => ("a pointer of Git LFS", "run git lfs pull"),
        _ => return None,
    };
    Some(format!("this is {kind}; {remedy}"))
}
