//! Which lines of a k-best file make up each list, in the layout of each parser.

use std::borrow::Cow;

use crate::format::locate::Locator;
use crate::format::malformed::Parsed;
use crate::format::table::{Layout, MAX_TITLE_ROWS, Row, normalized};
use crate::format::{Format, Text, is_blank};
use crate::{Fault, Place};

pub(super) const COLUMNS: [&str; 4] = ["sentence", "rank", "log_probability", "tree"];

/// A mistyped number must not fill the memory with empty lists.
const MAX_MISSING: usize = 100_000;

/// A list whose trees are still text.
pub(super) struct RawList<'a> {
    pub(super) place: Place,
    pub(super) rows: Vec<Line<'a>>,
    /// Whether nothing but a blank line says that a new list starts here.
    pub(super) is_unnumbered: bool,
    /// Whether the file passes over this sentence's number.
    pub(super) is_missing: bool,
}

/// One parse.
pub(super) struct Line<'a> {
    pub(super) place: Place,
    pub(super) score: f64,
    pub(super) tree: Cow<'a, str>,
}

struct Reader<'a> {
    locator: Locator<'a>,
    raw_lists: Vec<RawList<'a>>,
}

/// The first line tells the layout. A fault here leaves the lists' numbers in doubt, so it is never skipped.
pub(super) fn raw_lists(file: &Text) -> Parsed<Vec<RawList<'_>>> {
    let (text, name) = (&*file.content, &*file.name);
    let mut reader = Reader { locator: Locator::new(text, Place::new(name, 1)), raw_lists: Vec::new() };
    let lines = text.lines().map(|line| line.trim_matches(is_blank));
    let filled = || lines.clone().filter(|line| !line.is_empty());
    let Some(first) = filled().next() else { return Ok(Vec::new()) };
    let (numbers, tree) = split_at_tree(first);
    let starts_with_count = numbers.first().is_some_and(|number| number.parse::<usize>().is_ok());
    if file.is_workbook
        || file.given_format() == Some(Format::Table)
        || filled()
            .take(MAX_TITLE_ROWS)
            .any(|line| !line.contains("))") && normalized(line).contains(COLUMNS[2]))
    {
        reader.table(file)?;
    } else if is_roark_measure(first) || (numbers.len() >= 3 && starts_with_count && !tree.is_empty()) {
        reader.roark(filled().filter(|line| !is_roark_measure(line)))?;
    } else if !tree.is_empty() {
        reader.berkeley(lines.collect())?;
    } else if starts_with_count {
        reader.bllip(filled())?;
    } else {
        return Err(reader.unknown_layout(first));
    }
    Ok(reader.raw_lists)
}

impl<'a> Reader<'a> {
    fn unknown_layout(&mut self, line: &str) -> Fault {
        let header = COLUMNS.join(" ");
        let cause = format!(
            "expected the header \"{header}\", or the k-best output of the BLLIP, Berkeley or Roark parser"
        );
        self.locator.fault_at(line, cause)
    }

    /// Sentences are numbered from 1, and so are the ranks of each.
    fn table(&mut self, file: &'a Text) -> Parsed<()> {
        let (text, name) = (&*file.content, &*file.name);
        let (layout, _) = Layout::best(file, |_, rows| {
            let header = rows.iter().take(MAX_TITLE_ROWS).position(|row| columns_in(row).is_some());
            (header.is_some(), header)
        });
        let table = layout.read(text, name);
        let named = table.header.and_then(|header| Some((columns_in(&header)?, header.cells.len())));
        let (columns, width) = named.ok_or_else(|| self.unknown_layout(text.trim_start()))?;
        let (needed, mut missing) = (1 + columns.into_iter().max().unwrap_or(0), 0);
        for row in table.rows {
            row.check_width(needed, width, width)?;
            let (line, slices) = (row.source, row.cell_sources());
            let [sentence, rank, score, tree] = columns.map(|column| slices[column]);
            let (number, latest) = (self.count(sentence, "a sentence's number")?, self.raw_lists.len());
            missing = number.saturating_sub(latest + 1).saturating_add(missing);
            if number < latest.max(1) || missing > MAX_MISSING {
                let cause =
                    format!("expected sentence {} here, not {number}: they count up from 1", latest + 1);
                return Err(self.locator.fault_at(line, cause));
            }
            (latest + 1..=number).for_each(|begun| self.begin(line).is_missing = begun < number);
            self.expect_rank(rank)?;
            let parse = self.push(score, tree)?;
            // A tree that holds a quote is not in the file as it is in the cell.
            if row.cells[columns[3]] != *tree {
                parse.tree = row.cells[columns[3]].to_owned().into();
            }
        }
        Ok(())
    }

    /// Each line has a rank, the list's length and a cost before its tree; three more numbers may follow the cost.
    fn roark(&mut self, lines: impl Iterator<Item = &'a str>) -> Parsed<()> {
        let mut promised = 0;
        for line in lines {
            let (numbers, tree) = split_at_tree(line);
            let ([rank, count, cost] | [rank, count, cost, _, _, _]) = numbers[..] else {
                return Err(self.locator.fault_at(line, "expected a rank, a count, a score and a tree"));
            };
            if self.listed() == promised {
                self.begin(line);
                promised = self.count(count, "the number of parses")?;
            }
            self.expect_rank(rank)?;
            self.push(cost, tree)?.score *= -1.0;
        }
        self.expect_length(promised)
    }

    /// Each line has scores and a tree, and a blank line ends a list. So a second one ends an empty list.
    fn berkeley(&mut self, lines: Vec<&'a str>) -> Parsed<()> {
        let lists = || lines.split_inclusive(|line| line.is_empty());
        let scored = |list: &[&'a str]| -> Vec<_> {
            list.iter()
                .filter(|line| !line.is_empty() && !is_failure(line))
                .map(|&line| (line, split_at_tree(line)))
                .collect()
        };
        // The sentence's likelihood, which may come first, is the same for all its parses.
        let differs_at = |column: usize| {
            lists()
                .map(scored)
                .any(|list| list.windows(2).any(|pair| pair[0].1.0.get(column) != pair[1].1.0.get(column)))
        };
        let width = lists().find_map(|list| Some(scored(list).first()?.1.0.len())).unwrap_or(0);
        let column = usize::from(width > 1 && !differs_at(0) && differs_at(1));
        for list in lists() {
            self.begin(list[0]).is_unnumbered = true;
            for (line, (scores, tree)) in scored(list) {
                if scores.is_empty() || scores.len() != width {
                    let count = if width > 1 { format!("{width} scores") } else { "one score".into() };
                    let cause =
                        format!("expected {count} before the tree: reranking needs the parser's scores");
                    return Err(self.locator.fault_at(line, cause));
                }
                self.push(scores[column], tree)?;
            }
        }
        Ok(())
    }

    /// A line with the list's length and the sentence's name; then scores and trees, on lines in turn.
    fn bllip(&mut self, mut lines: impl Iterator<Item = &'a str>) -> Parsed<()> {
        while let Some(line) = lines.next() {
            let promised =
                self.count(line.split_whitespace().next().unwrap_or(line), "the number of parses")?;
            self.begin(line);
            for _ in 0..promised {
                let (Some(scores), Some(tree)) = (lines.next(), lines.next()) else { break };
                self.push(parser_score(scores), tree)?;
            }
            self.expect_length(promised)?;
        }
        Ok(())
    }

    fn begin(&mut self, line: &str) -> &mut RawList<'a> {
        let place = self.locator.place_of(line);
        self.raw_lists.push_mut(RawList { place, rows: Vec::new(), is_unnumbered: false, is_missing: false })
    }

    /// Adds a parse to the latest list.
    fn push(&mut self, score: &str, tree: &'a str) -> Parsed<&mut Line<'a>> {
        let value =
            score.replace(',', ".").replace('−', "-").parse().ok().filter(|value| !f64::is_nan(*value));
        let score =
            value.ok_or_else(|| self.locator.fault_at(score, format!("expected a score, not {score:?}")))?;
        let list = self.raw_lists.last_mut().expect("each layout begins a list before its first parse");
        Ok(list.rows.push_mut(Line { place: self.locator.place_of(tree), score, tree: tree.into() }))
    }

    /// The length of the latest list so far.
    fn listed(&self) -> usize {
        self.raw_lists.last().map_or(0, |raw| raw.rows.len())
    }

    fn count(&mut self, text: &str, meaning: &str) -> Parsed<usize> {
        let digits = text.strip_suffix(".0").unwrap_or(text);
        digits.parse().map_err(|_| self.locator.fault_at(text, format!("expected {meaning}, not {text:?}")))
    }

    fn expect_rank(&mut self, text: &str) -> Parsed<()> {
        let (rank, due, sentence) = (self.count(text, "a rank")?, self.listed() + 1, self.raw_lists.len());
        if rank == due {
            return Ok(());
        }
        Err(self.locator.fault_at(text, format!("expected rank {due} of sentence {sentence}, not {rank}")))
    }

    fn expect_length(&self, promised: usize) -> Parsed<()> {
        let Some(list) = self.raw_lists.last().filter(|_| self.listed() != promised) else { return Ok(()) };
        let cause =
            format!("this list promises {promised} parses, but the file ends after {}", self.listed());
        Err(Fault::at(list.place.clone(), cause))
    }
}

/// The parser's own score on a line of BLLIP's layout. BLLIP's reranker writes its score before that one. Berkeley's
/// `-ec_format` writes further ones after it, each with a comma and a name.
fn parser_score(line: &str) -> &str {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        [reranker, parser] if reranker.replace(',', ".").parse::<f64>().is_ok() => parser,
        ["confidence" | "maxRuleScore", score] | ["sentenceLikelihood", _, _, score] => score,
        [first, _, _, ..] => first.strip_suffix(',').unwrap_or(line),
        _ => line,
    }
}

/// The fields before a line's first bracket, and the rest.
fn split_at_tree(line: &str) -> (Vec<&str>, &str) {
    let (fields, tree) = line.split_at(line.find('(').unwrap_or(line.len()));
    (fields.split_whitespace().collect(), tree)
}

/// The position of each of [`COLUMNS`], if `header` has them all.
fn columns_in(header: &Row<'_>) -> Option<[usize; 4]> {
    let [sentence, rank, score, tree] =
        COLUMNS.map(|name| header.cells.iter().position(|cell| normalized(cell) == name));
    Some([sentence?, rank?, score?, tree?])
}

/// A row of the word-by-word measures that Roark's parser can put between its trees.
fn is_roark_measure(line: &str) -> bool {
    ["pfix", "afix", "Full parses"].iter().any(|start| line.starts_with(start))
}

/// What parsers write when they give up, such as `(())`.
pub(super) fn is_failure(tree: &str) -> bool {
    tree.starts_with('(')
        && tree.chars().all(|character| matches!(character, '(' | ')') || is_blank(character))
}
