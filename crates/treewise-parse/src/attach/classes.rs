//! Word classes: groups of tags that get a model each.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use treewise_core::format::{ToInput, read_text};
use treewise_core::tree::Label;
use treewise_core::{Error, Fault, Place, Result};

const PENN: &str = include_str!("../../data/classes.txt");

/// A value for each word class that has one, by its name and in the classes' order.
pub type PerClass<T> = IndexMap<String, T>;

/// A class for every tag. The default has the ten classes of Menchetti et al., on Penn tags.
///
/// In a file, each line is a class's name and then its tags, between spaces. `VB*` is every tag
/// that starts with `VB`, and the longest match wins. Tags that nothing matches are `Other`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Class>")]
pub struct WordClasses(Vec<Class>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Class {
    name: String,
    tags: Vec<String>,
}

impl Default for WordClasses {
    fn default() -> Self {
        let classes = meaningful_lines(PENN).map(|(_, line)| {
            let mut fields = line.split_whitespace().map(str::to_owned);
            Class { name: fields.next().unwrap_or_default(), tags: fields.collect() }
        });
        Self(classes.collect())
    }
}

impl WordClasses {
    /// Reads a file of classes.
    pub fn read(path: impl ToInput) -> Result<Self> {
        let text = read_text(path)?;
        Self::parse(&text.content, &text.name)
    }

    /// Reads the classes in `text`, which faults call `name`.
    pub fn parse(text: &str, name: &str) -> Result<Self> {
        let mut classes: Vec<Class> = Vec::new();
        for (number, line) in meaningful_lines(text) {
            let refuse = |field: &str, cause: String| {
                let start = field.as_ptr().addr() - line.as_ptr().addr();
                let place =
                    Place { source: name.into(), line: number, column: line[..start].chars().count() + 1 };
                let mut fault = Fault::at(place, cause);
                (fault.excerpt, fault.span) = (line.to_owned(), start..start + field.len());
                Err(fault.into())
            };
            let mut fields = line.split_whitespace();
            let first = fields.next().unwrap_or(line);
            let mut class = Class { name: first.trim_end_matches(':').to_owned(), tags: Vec::new() };
            if classes.iter().any(|earlier| earlier.name == class.name) {
                return refuse(first, format!("there is already a class called {}", class.name));
            }
            for tag in fields {
                // Czech has the tag `J,---`, and German `$,`.
                let is_list = tag.split_once([',', ';']).is_some_and(|(first, rest)| {
                    first.starts_with(char::is_alphanumeric)
                        && !first.contains(['(', '['])
                        && rest.chars().next().is_none_or(char::is_uppercase)
                });
                if is_list {
                    return refuse(tag, "tags are separated by spaces alone".into());
                }
                if let Some(owner) = classes.iter().chain([&class]).find(|class| class.lists(tag)) {
                    return refuse(tag, format!("the tag {tag} is already in the class {}", owner.name));
                }
                class.tags.push(tag.to_owned());
            }
            if class.tags.is_empty() {
                let cause = "expected a class's name and then its tags, separated by spaces";
                return refuse(first, cause.into());
            }
            classes.push(class);
        }
        if classes.is_empty() {
            return Err(Error::file(name.as_ref(), "this file holds no word classes"));
        }
        if !classes.iter().any(|class| class.lists("*")) {
            match classes.iter_mut().find(|class| class.name == "Other") {
                Some(remainder) => remainder.tags.push("*".into()),
                None => classes.push(Class { name: "Other".into(), tags: vec!["*".into()] }),
            }
        }
        Ok(Self(classes))
    }

    /// The classes' names, in order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.iter().map(|class| class.name.as_str())
    }

    /// Names the `values`, of which there is one for each class.
    pub(super) fn name_each<T>(&self, values: impl Iterator<Item = Option<T>>) -> PerClass<T> {
        self.names().zip(values).filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
    }

    /// The position of the class of `tag` among the [`names`](Self::names).
    pub fn class_of(&self, tag: Label) -> usize {
        let tag = tag.as_str();
        let fit = |pattern: &String| match pattern.strip_suffix('*') {
            Some(start) => tag.starts_with(start).then_some(start.len()),
            None => (pattern == tag).then_some(usize::MAX),
        };
        let best_fit = |&class: &usize| self.0[class].tags.iter().filter_map(fit).max();
        (0..self.0.len()).max_by_key(best_fit).unwrap_or_default()
    }
}

impl Class {
    fn lists(&self, tag: &str) -> bool {
        self.tags.iter().any(|listed| listed == tag)
    }
}

fn meaningful_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty() && !line.trim_start().starts_with('#'))
}

impl TryFrom<Vec<Class>> for WordClasses {
    type Error = &'static str;

    fn try_from(classes: Vec<Class>) -> std::result::Result<Self, Self::Error> {
        let covers_all = classes.iter().any(|class| class.lists("*"));
        covers_all.then_some(Self(classes)).ok_or("no class takes the remaining tags")
    }
}
