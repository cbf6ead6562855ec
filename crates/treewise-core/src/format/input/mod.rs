//! From paths to text: folders, compression, encodings and size limits. Every reader starts here.

mod declared;
mod encoding;
mod files;
mod folder;
mod foreign;
mod gzip;
mod lines;
mod memory;
mod path;
mod source;
mod text;
mod workbook;

pub use declared::{Comma, Format, Quoting, Separator, ending};
pub use encoding::Encoding;
pub(super) use encoding::decode;
pub use files::is_read_through;
pub(super) use files::{data_files, read_each, read_each_text, read_one};
pub(super) use lines::LineReader;
pub use lines::Lines;
pub(super) use memory::too_large;
pub use path::{Input, ToInput};
pub(super) use source::Source;
pub use text::{Text, is_blank, read_text, read_text_bytewise};
