//! The child that a phrase takes its head word from. Saved models depend on every detail of this file.

/// Which end of a phrase the search starts from, and the starts of the labels that it looks for, in turn.
fn rule(label: &str) -> (bool, &'static [&'static [&'static str]]) {
    const VERBS: &[&str] = &["VB", "MD", "TO", "AUX"];
    match label {
        "NP" | "NX" | "NML" | "NAC" | "WHNP" => {
            (true, &[&["NN", "POS", "NX", "PRP"], &["NP", "NML", "WHNP"], &["$", "CD", "QP", "JJ", "W"]])
        }
        "ADJP" | "WHADJP" => (true, &[&["JJ", "VBN", "VBG"], &["ADJP"], &["NN", "$", "QP"]]),
        "ADVP" | "WHADVP" => (true, &[&["RB", "WRB"], &["ADVP"]]),
        "QP" => (true, &[&["$"], &["CD"]]),
        "VP" => (false, &[VERBS, &["VP"]]),
        "S" | "SINV" | "SQ" => (false, &[VERBS, &["VP"], &["S"], &["ADJP"]]),
        "SBAR" | "SBARQ" => (false, &[&["WH", "IN", "DT"], &["S"]]),
        "PP" | "WHPP" => (false, &[&["IN", "TO", "VB"], &["PP"]]),
        _ => (false, &[]),
    }
}

/// The position of the head among `children`. The rules are for Penn's labels; under any other, the
/// head is the first child that is not punctuation.
pub(super) fn head_of(label: &str, children: &[&str]) -> usize {
    let (from_right, searches) = rule(label);
    let find = |from_right: bool, fits: &dyn Fn(&&str) -> bool| {
        if from_right { children.iter().rposition(fits) } else { children.iter().position(fits) }
    };
    let by_rule = searches.iter().find_map(|starts| {
        // Of several phrases of its own kind, the first is the head and the others are attached to it.
        let from_right = from_right && !starts.contains(&label);
        find(from_right, &|child| starts.iter().any(|start| child.starts_with(start)))
    });
    by_rule.or_else(|| find(from_right, &|child| child.starts_with(char::is_alphabetic))).unwrap_or(0)
}
