//! A decay λ for each symbol, as in the symbol-aware kernel of Beck, Cohn, Hardmeier and Specia (2015).

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use treewise_core::tree::Label;

/// For each symbol, the derivative in the log of its decay.
pub(crate) type DecayGradient = FxHashMap<Label, f64>;

/// A production counts the decay of its left side.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Decays {
    /// That of the symbols without their own.
    pub(crate) common: f64,
    pub(crate) own: SymbolDecays,
}

/// As text, such as `NP=0.7 VP=0.3`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct SymbolDecays(pub(crate) Arc<FxHashMap<Label, f64>>);

impl Decays {
    pub(crate) fn uniform(common: f64) -> Self {
        Self { common, own: SymbolDecays::default() }
    }

    #[inline]
    pub(crate) fn of(&self, symbol: Label) -> f64 {
        if self.is_uniform() { self.common } else { self.own.0.get(&symbol).copied().unwrap_or(self.common) }
    }

    #[inline]
    pub(crate) fn is_uniform(&self) -> bool {
        self.own.0.is_empty()
    }

    pub(crate) fn largest(&self) -> f64 {
        self.own.0.values().copied().fold(self.common, f64::max)
    }
}

impl FromStr for SymbolDecays {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let mut decays = FxHashMap::default();
        for entry in text.split_whitespace() {
            let (symbol, decay) = entry.rsplit_once('=').ok_or(())?;
            let decay = decay.parse().ok().filter(|&decay| decay > 0.0 && decay <= 1.0).ok_or(())?;
            decays.insert(Label::new(symbol), decay).map_or(Ok(()), |_| Err(()))?;
        }
        Ok(Self(decays.into()))
    }
}

/// From the largest down.
impl fmt::Display for SymbolDecays {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut entries = Vec::from_iter(self.0.iter());
        entries.sort_by(|first, second| second.1.total_cmp(first.1).then(first.0.cmp(second.0)));
        out.write_str(
            &Vec::from_iter(entries.iter().map(|(symbol, decay)| format!("{symbol}={decay}"))).join(" "),
        )
    }
}
