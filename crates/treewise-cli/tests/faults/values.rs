//! Odd values for every flag that takes a number.

use super::commands::runs;

const INTERFACE: &str = include_str!("../reference/interface.txt");

/// Each command of the pinned interface, with the lines of its arguments.
fn commands() -> impl Iterator<Item = (String, Vec<&'static str>)> {
    let sections = INTERFACE.split("\n\n").filter_map(|section| {
        let mut lines = section.lines();
        Some((format!("{} ", lines.next()?.strip_prefix("treewise ")?), lines.map(str::trim).collect()))
    });
    sections.filter(|(name, _)| !INTERFACE.contains(&format!("treewise {name}")))
}

#[test]
fn the_table_of_runs_has_every_command() {
    let missing = commands().filter(|(name, _)| !runs().any(|run| run.line().starts_with(name)));
    assert_eq!(missing.map(|(name, _)| name).collect::<Vec<_>>(), ["completions "]);
}

#[test]
fn an_odd_number_is_refused_or_used_without_a_panic() {
    let mut faults = Vec::new();
    for run in runs() {
        let (folder, line) = (run.folder(), run.line());
        let (_, arguments) = commands().find(|(name, _)| line.starts_with(name)).unwrap();
        for argument in arguments {
            let Some((names, kind)) = argument.split_once(" <") else { continue };
            let flag = names.rsplit(' ').next().unwrap();
            let values: &[&str] = match kind.split([',', '>']).next().unwrap() {
                "N" | "SECONDS" => &["0", "-1", "18446744073709551615"],
                "X" | "SIZE" => &["0", "-1", "NaN", "inf", "1e308"],
                _ => continue,
            };
            let mut words: Vec<&str> = line.split(' ').collect();
            if let Some(place) = words.iter().position(|word| *word == flag) {
                words.drain(place..place + 2);
            }
            for value in values {
                let odd = format!("{} {flag} {value}", words.join(" "));
                let ended = folder.run(&odd);
                let is_sound = match ended.status {
                    Some(0) => !["NaN", "inf"].contains(value),
                    Some(1 | 2) => {
                        ended.err.contains("error: ") && !ended.err.contains("unexpected argument")
                    }
                    _ => false,
                };
                faults.extend((!is_sound).then(|| format!("{odd}: {:?} {}", ended.status, ended.err)));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
