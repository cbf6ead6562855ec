//! The parts that all pages are made of. Each escapes its text, and bounds its own size.

use std::fmt::{self, Display};

use treewise_core::Result;
use treewise_core::draw::{Drawing, Format, Mark, Tone, Xml, shortened};
use treewise_core::tree::{Label, Node, Tree};

const MAX_ROWS: usize = 60;
const MAX_NODES: usize = 600;
const MAX_LABEL_LENGTH: usize = 40;
/// The words that are shown of a sentence, on each side of the one in question.
const CONTEXT_WORDS: usize = 30;

/// A word or a label from the data.
pub(super) fn text(raw: &str) -> impl Display {
    fmt::from_fn(move |out| Xml(&shortened(raw, MAX_LABEL_LENGTH)).fmt(out))
}

pub(super) fn decimal(value: impl Into<Option<f64>>) -> String {
    value.into().map_or_else(|| "–".into(), |value| format!("{value:.1}"))
}

/// With commas between the thousands.
pub(super) fn count(number: usize) -> String {
    let mut digits = number.to_string();
    (1..digits.len()).rev().skip(2).step_by(3).for_each(|place| digits.insert(place, ','));
    digits
}

pub(super) fn probability(value: f64) -> String {
    if value < 0.0001 { "< 0.0001".into() } else { format!("{value:.4}") }
}

pub(super) enum Cell {
    Plain(String),
    /// The highest in a row is in bold.
    Rate(Option<f64>),
}

pub(super) struct Page(String);

impl Page {
    pub(super) fn new(title: &'static str) -> Self {
        Self(format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; \
             style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n\
             <link rel=\"icon\" href=\"data:,\">\n<title>{title}</title>\n<style>\n{}</style>\n\
             <main>\n<h1>{title}</h1>\n",
            include_str!("page.css")
        ))
    }

    /// Adds markup as it is.
    pub(super) fn html(&mut self, markup: impl Display) {
        self.0.extend([&markup.to_string(), "\n"]);
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.len()
    }

    pub(super) fn finish(mut self) -> String {
        self.html(format_args!("<footer>treewise {}</footer>\n</main>\n</html>", env!("CARGO_PKG_VERSION")));
        self.0
    }

    /// A heading, and a line about what follows, which may hold markup.
    pub(super) fn section(&mut self, heading: impl Display, about: impl Display) {
        self.html(format_args!("<h2>{heading}</h2>\n<p class=\"about\">{about}</p>"));
    }

    pub(super) fn left_out(&mut self, what: impl Display) {
        self.html(format_args!("<p class=\"left-out\">Left out: {what}.</p>"));
    }

    /// Opens a part that can be folded away; `</details>` closes it.
    pub(super) fn details(&mut self, summary: impl Display, is_open: bool) {
        let open = if is_open { " open" } else { "" };
        self.html(format_args!("<details{open}><summary>{summary}</summary>"));
    }

    /// Says how many `things` were left out, if any.
    pub(super) fn more(&mut self, number: usize, things: &str) {
        if number > 0 {
            self.left_out(format_args!("{} more {things}", count(number)));
        }
    }

    pub(super) fn facts(&mut self, facts: impl IntoIterator<Item = (&'static str, String)>) {
        self.html("<dl class=\"facts\">");
        for (name, value) in facts {
            self.html(format_args!("<div><dt>{name}</dt><dd>{}</dd></div>", text(&value)));
        }
        self.html("</dl>");
    }

    pub(super) fn table(&mut self, header: &[&str], rows: impl IntoIterator<Item = (String, Vec<Cell>)>) {
        self.html("<div class=\"table\"><table><thead><tr>");
        header.iter().for_each(|name| self.html(format_args!("<th>{}</th>", text(name))));
        self.html("</tr></thead><tbody>");
        let mut rows = rows.into_iter();
        for (name, cells) in rows.by_ref().take(MAX_ROWS) {
            let rates =
                cells.iter().filter_map(|cell| if let Cell::Rate(rate) = cell { *rate } else { None });
            let best = rates.clone().nth(1).map(|_| decimal(rates.reduce(f64::max)));
            let content = |cell: &Cell| match cell {
                Cell::Plain(content) => text(content).to_string(),
                Cell::Rate(rate) if Some(decimal(*rate)) == best => format!("<b>{}</b>", decimal(*rate)),
                Cell::Rate(rate) => decimal(*rate),
            };
            let cells: String = cells.iter().map(|cell| format!("<td>{}</td>", content(cell))).collect();
            self.html(format_args!("<tr><th>{}</th>{cells}</tr>", text(&name)));
        }
        self.html("</tbody></table>");
        self.more(rows.count(), "rows");
        self.html("</div>");
    }

    /// The words around the one at `position`, which is marked.
    pub(super) fn sentence(&mut self, words: &[Label], position: usize) {
        let (start, end) =
            (position.saturating_sub(CONTEXT_WORDS), words.len().min(position + CONTEXT_WORDS));
        let joined = |words: &[Label]| {
            words.iter().map(|word| format!(" {}", text(word.as_str()))).collect::<String>()
        };
        self.html(format_args!(
            "<p class=\"sentence\">{}{} <mark>{}</mark><span>{}{}</span></p>",
            if start > 0 { "…" } else { "" },
            joined(&words[start..position]),
            text(words[position].as_str()),
            joined(&words[position + 1..end]),
            if end < words.len() { " …" } else { "" },
        ));
    }

    /// A tree under a caption, which may hold markup. Figures in a `<div class="trees">` stand side by
    /// side if they can do so at two thirds of their size.
    pub(super) fn tree(&mut self, caption: &str, tree: &Tree, marked: &[usize], tone: Tone) -> Result<()> {
        if tree.node_count() > MAX_NODES {
            self.html(format_args!("<figure><figcaption>{caption}</figcaption>"));
            let nodes = count(tree.node_count());
            self.left_out(format_args!("a tree of {nodes} nodes, as the limit is {MAX_NODES}"));
            self.html("</figure>");
            return Ok(());
        }
        let short = |node: Node<'_>| Label::new(&shortened(node.label().as_str(), MAX_LABEL_LENGTH));
        let tree = tree.relabelled(&tree.nodes().map(short).collect::<Vec<_>>());
        let drawing = Drawing::new(&tree).with_mark(Mark::with_edges_above(marked.to_vec(), tone))?;
        self.html(format_args!(
            "<figure style=\"--least:{}px\"><figcaption>{caption}</figcaption>\n<div>{}</div></figure>",
            drawing.svg_width() * 2 / 3,
            drawing.render(Format::Svg)?
        ));
        Ok(())
    }
}
