//! Settings that are declared with `settings!` and `choices!`.

use serde::{Deserialize, Serialize};
use serde_json::json;
use treewise_core::settings::{Declared, POSITIVE};
use treewise_core::{choices, settings};

choices! {
    /// A cell.
    enum Cell {
        /// One layer.
        Plain = "plain",
        /// With gates.
        ///
        /// This paragraph is not for the help.
        TreeLstm = "tree-lstm",
    }
}

settings! {
    /// A network.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    struct Network {
        /// The share of the units
        /// that is dropped.
        ///
        /// This paragraph is not for the help.
        #[setting(within(0, 0.8))]
        dropout: f32 = 0.35,
        #[setting(range(POSITIVE), name("penalty"))]
        penalties: Vec<f64> = vec![1.0, 30.0],
        #[setting(at_least(1), keyword("height"))]
        max_height: Option<usize> = None,
        #[setting]
        cell: Cell = Cell::Plain,
        unmarked: u8 = 7,
    }
}

#[test]
fn the_marked_fields_show_their_names_defaults_and_help() {
    let mut network = Network::default();
    let settings = network.settings();
    let shown: Vec<_> =
        settings.iter().map(|setting| json!([setting.flag, setting.keyword, setting.to_json()])).collect();
    let expected = json!([
        ["dropout", "dropout", 0.35],
        ["penalty", "penalties", [1.0, 30.0]],
        ["max_height", "height", null],
        ["cell", "cell", "plain"]
    ]);
    assert_eq!(json!(shown), expected);
    assert_eq!(settings[0].help, "The share of the units that is dropped");
    let gated = &settings[3].kind.choices()[1];
    assert_eq!((gated.name, gated.help().as_str()), ("tree-lstm", "With gates"));
}

#[test]
fn a_value_of_the_right_type_is_set() {
    let mut network = Network::default();
    network.settings()[3].set(json!("tree-lstm")).unwrap();
    assert!(network.settings()[3].set(json!("gru")).is_err());
    assert_eq!(network, Network { cell: Cell::ALL[1], ..Network::default() });
}

#[test]
fn a_value_outside_its_range_is_refused_by_name() {
    let refusal = |change: fn(&mut Network)| {
        let mut network = Network::default();
        change(&mut network);
        network.check_ranges().err().map(|error| error.to_string()).unwrap_or_default()
    };
    assert_eq!(refusal(|network| network.dropout = 0.8), "");
    assert_eq!(refusal(|network| network.dropout = 0.9), "dropout must be from 0 to 0.8, not 0.9");
    assert_eq!(refusal(|network| network.dropout = f32::NAN), "dropout must be from 0 to 0.8, not NaN");
    assert_eq!(refusal(|network| network.penalties.push(0.0)), "penalty must be above 0 and finite, not 0");
    assert_eq!(refusal(|network| network.penalties.clear()), "penalty must be at least one value, not none");
    assert_eq!(refusal(|network| network.max_height = Some(0)), "max_height must be at least 1, not 0");
}

#[test]
fn a_stored_struct_from_before_a_field_gets_its_default() {
    let stored: Network = serde_json::from_value(json!({"dropout": 0.5})).unwrap();
    assert_eq!(stored, Network { dropout: 0.5, ..Network::default() });
}
