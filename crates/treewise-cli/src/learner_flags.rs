//! The learners' flags, where several commands share them.

use treewise_learn::learn::RecursiveSettings;

use crate::failure::Outcome;
use crate::settings::Flags;

pub(crate) const PERCEPTRON: &str = "Perceptron";
pub(crate) const NETWORK: &str = "Recursive network";

impl Flags<RecursiveSettings> {
    /// The recipe decides the defaults of the other flags.
    pub(crate) fn network(&self, seed: u64) -> Outcome<RecursiveSettings> {
        let mut network = self.over(RecursiveSettings::new(self.settings()?.recipe))?;
        network.seed = seed;
        Ok(network)
    }
}
