//! Results as HTML pages. Each is one file of bounded size that asks for nothing else.

mod attachment;
mod kde;
mod page;
mod partial;
mod plot;
mod surprisal;

pub use attachment::attachment;
pub use kde::kde;
pub use surprisal::surprisal;
