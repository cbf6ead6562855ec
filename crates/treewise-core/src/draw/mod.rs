//! Pictures of trees: one layout, as text, SVG or TikZ.

mod layout;
mod lettering;
mod marks;
mod svg;
mod text;
mod tikz;

use std::fmt;
use std::io::{self, Write};

use layout::Layout;
pub use lettering::{Xml, pixels, shortened};
pub use marks::{Mark, Tone};

use crate::tree::Tree;
use crate::{Error, Fault, Place, Result, choices};

choices! {
    /// A kind of picture.
    pub enum Format {
        /// Lines of box-drawing characters, for a font of fixed width. At most 50,000,000 cells.
        Text = "text",
        /// An `<svg>` element, which is also a whole file. Inline, it takes the colour of the text around it.
        Svg = "svg",
        /// A `tikzpicture`, which needs only `\usepackage{tikz}`. At most 2,000 nodes and 16,000 pt a side.
        Tikz = "tikz",
    }
}

/// A tree, and what is to be shown on it.
#[derive(Clone, Debug)]
pub struct Drawing {
    tree: Tree,
    headings: Vec<String>,
    marks: Vec<Mark>,
    place: Option<Place>,
}

impl Drawing {
    /// The tree as it is.
    pub fn new(tree: &Tree) -> Self {
        Self { tree: tree.clone(), headings: Vec::new(), marks: Vec::new(), place: None }
    }

    /// Adds a line of text at the very top.
    pub fn with_heading(mut self, heading: impl Into<String>) -> Self {
        self.headings.insert(0, heading.into());
        self
    }

    /// Adds a mark, whose nodes must be in the tree. Where marks overlap, the first gives the colour.
    pub fn with_mark(mut self, mark: Mark) -> Result<Self> {
        let count = self.tree.node_count();
        if let Some(last) = mark.nodes.last() {
            Error::check(*last < count, "a marked node", &format!("below {count}"), last)?;
        }
        self.marks.push(mark);
        Ok(self)
    }

    /// Names where the tree comes from, for the error if it is too large.
    pub fn with_place(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }

    /// The picture, which ends in a line break; an error if the tree is too large for `format`.
    pub fn render(&self, format: Format) -> Result<String> {
        let layout = self.layout(format)?;
        let picture = fmt::from_fn(|out| match format {
            Format::Svg => writeln!(
                out,
                "{}{}</svg>",
                svg::header(svg::size(&layout)),
                fmt::from_fn(|out| svg::write(&layout, 0, out))
            ),
            Format::Text => text::write(&layout, out),
            Format::Tikz => tikz::write(&layout, out),
        });
        Ok(picture.to_string())
    }

    #[doc(hidden)]
    pub fn svg_width(&self) -> usize {
        svg::size(&Layout::new(self, &svg::METRICS)).0
    }

    fn layout(&self, format: Format) -> Result<Layout<'_>> {
        let layout = Layout::new(self, if format == Format::Text { &text::METRICS } else { &svg::METRICS });
        let excess = match format {
            Format::Text => text::excess(&layout),
            Format::Svg => None,
            Format::Tikz => tikz::excess(&layout),
        };
        let Some(excess) = excess else { return Ok(layout) };
        let cause = format!("this tree is too large to draw as {excess}; SVG has no limit");
        Err(match &self.place {
            Some(place) => Fault::at(place.clone(), cause).into(),
            None => Error::Data(cause),
        })
    }
}

impl Format {
    /// Writes the pictures one below another; as SVG, in one document.
    ///
    /// If a tree is too large, nothing is written, and the error wraps this crate's [`Error`].
    pub fn write(self, drawings: &[Drawing], out: &mut dyn Write) -> io::Result<()> {
        let (mut width, mut tops, mut bottom) = (0, Vec::new(), 0);
        for drawing in drawings {
            let size = svg::size(&drawing.layout(self).map_err(io::Error::other)?);
            tops.push(bottom);
            (width, bottom) = (width.max(size.0), bottom + size.1);
        }
        if self == Self::Svg {
            out.write_all(svg::header((width, bottom)).as_bytes())?;
            for (drawing, top) in drawings.iter().zip(tops) {
                let layout = Layout::new(drawing, &svg::METRICS);
                write!(out, "{}", fmt::from_fn(|out| svg::write(&layout, top, out)))?;
            }
            return writeln!(out, "</svg>");
        }
        for (index, drawing) in drawings.iter().enumerate() {
            let gap = if index > 0 { "\n" } else { "" };
            write!(out, "{gap}{}", drawing.render(self).map_err(io::Error::other)?)?;
        }
        Ok(())
    }
}
