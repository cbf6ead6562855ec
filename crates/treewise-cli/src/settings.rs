//! Flags that are made from the library's declarations of its settings.

use std::fmt::Display;
use std::marker::PhantomData;
use std::path::PathBuf;

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, Id, value_parser};
use serde_json::json;
use treewise_core::Error;
use treewise_core::settings::{Declared, Kind, Setting};
use treewise_learn::learn::RecursiveSettings;

use crate::failure::Outcome;
use crate::values::{choice_names, leaked};

pub(crate) const PERCEPTRON: &str = "Perceptron";
pub(crate) const NETWORK: &str = "Recursive network";

/// Adds a flag for each setting of `S` to the command that flattens it, and knows which the user typed.
///
/// A flag's id is its name with `_` for `-`. Without an `S`, it adds no flags.
pub(crate) struct Flags<S = ()>(ArgMatches, PhantomData<S>);

impl<S: Declared> Flags<S> {
    pub(crate) fn all() -> Vec<Arg> {
        S::default().settings().iter().filter_map(flag_of).collect()
    }

    pub(crate) fn ids() -> Vec<Id> {
        Self::all().iter().map(|flag| flag.get_id().clone()).collect()
    }

    /// For clap's `mut_args`: makes each of these flags need the flag `needed`.
    pub(crate) fn requiring(needed: &'static str) -> impl Fn(Arg) -> Arg {
        let ids = Self::ids();
        move |flag| if ids.contains(flag.get_id()) { flag.requires(needed) } else { flag }
    }

    /// Whether the user typed this flag.
    pub(crate) fn has(&self, id: &str) -> bool {
        self.0.value_source(id) == Some(ValueSource::CommandLine)
    }

    /// The values that were given for a flag whose values have the type `T`.
    pub(crate) fn values<T: Clone + Send + Sync + 'static>(&self, id: &str) -> Vec<T> {
        self.0.get_many(id).filter(|_| self.has(id)).into_iter().flatten().cloned().collect()
    }

    /// Where on the command line each value of a flag stands.
    pub(crate) fn places(&self, id: &str) -> Vec<usize> {
        self.0.indices_of(id).filter(|_| self.has(id)).into_iter().flatten().collect()
    }

    /// The defaults, changed by the flags that were given.
    pub(crate) fn settings(&self) -> Outcome<S> {
        self.over(S::default())
    }

    pub(crate) fn changes_defaults(&self) -> bool
    where
        S: PartialEq,
    {
        self.settings().is_ok_and(|settings| settings != S::default())
    }

    /// `settings`, changed by those of their flags that were given. Ranges are left to the library's `check`.
    pub(crate) fn over<T: Declared>(&self, mut settings: T) -> Outcome<T> {
        for (mut setting, default) in settings.settings().into_iter().zip(T::default().settings()) {
            let is_given = |flag: &&str| self.0.ids().any(|id| id == *flag) && self.has(flag);
            let Some(flag) = setting.flag.filter(is_given) else { continue };
            let mut values = match setting.kind {
                Kind::Switch => json!([default.to_json() == false]),
                Kind::Count => json!(self.values::<u64>(flag)),
                Kind::Number => json!(self.values::<f64>(flag)),
                Kind::File => {
                    self.values::<PathBuf>(flag).iter().map(|path| path.to_string_lossy()).collect()
                }
                Kind::Text | Kind::Choice(_) => json!(self.values::<String>(flag)),
            };
            let value = if setting.is_list { values } else { values[0].take() };
            setting.set(value).map_err(|cause| Error::setting(flag, cause))?;
        }
        Ok(settings)
    }
}

impl Flags<RecursiveSettings> {
    /// The recipe decides the defaults of the other flags.
    pub(crate) fn network(&self, seed: u64) -> Outcome<RecursiveSettings> {
        let mut network = self.over(RecursiveSettings::new(self.settings()?.recipe))?;
        network.seed = seed;
        Ok(network)
    }
}

fn flag_of(setting: &Setting<'_>) -> Option<Arg> {
    let id = setting.flag?;
    let mut flag = Arg::new(id).long(leaked(id.replace('_', "-"))).help(&setting.help);
    if let Some(heading) = setting.heading {
        flag = flag.help_heading(heading);
    }
    let (flag, placeholder) = match setting.kind {
        Kind::Switch => return Some(flag.action(ArgAction::SetTrue)),
        Kind::Count => (flag.value_parser(value_parser!(u64)), "N"),
        Kind::Number => (flag.value_parser(value_parser!(f64)), "X"),
        Kind::File => (flag.value_parser(value_parser!(PathBuf)), "FILE"),
        Kind::Text => (flag, "NAME"),
        Kind::Choice(choices) => {
            let flag = flag.value_parser(choice_names(choices, setting.explains_choices));
            (flag, if setting.is_list { "NAME" } else { "KIND" })
        }
    };
    let flag = flag.value_name(setting.placeholder.unwrap_or(placeholder));
    let flag = if setting.is_list { as_list(flag) } else { flag };
    Some(match (setting.default_in_words, setting.texts()) {
        (Some(words), _) => flag.help(with_default(&setting.help, words)),
        (None, texts) if texts.is_empty() => flag,
        (None, texts) => flag.default_value(leaked(texts.join(","))),
    })
}

/// Lets a flag be repeated, and take several values between commas.
pub(crate) fn as_list(flag: Arg) -> Arg {
    let names = flag.get_value_names().unwrap_or_default();
    let placeholder = names.iter().map(|name| format!("{name},...")).collect();
    flag.action(ArgAction::Append).value_delimiter(',').value_name(leaked(placeholder))
}

/// Help that ends as clap's own does, for a default that clap must not fill in.
pub(crate) fn with_default(help: impl Display, default: impl Display) -> String {
    format!("{help} [default: {default}]")
}

/// For `mut_arg`: in the help, `exception` follows the flag's default.
pub(crate) fn default_except(exception: impl Display) -> impl FnOnce(Arg) -> Arg {
    move |flag| {
        let default: String = flag.get_default_values().iter().map(|value| value.to_string_lossy()).collect();
        let help = with_default(help_of(&flag), format_args!("{default}{exception}"));
        flag.help(help).hide_default_value(true)
    }
}

pub(crate) fn help_of(flag: &Arg) -> String {
    flag.get_help().map(ToString::to_string).unwrap_or_default()
}

impl<S: Declared> Args for Flags<S> {
    fn augment_args(command: Command) -> Command {
        command.args(Self::all())
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<S> FromArgMatches for Flags<S> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(matches.clone(), PhantomData))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
