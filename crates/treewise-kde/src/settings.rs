//! What can be chosen about the two stages.

use serde::{Deserialize, Serialize};
use treewise_core::format::Encoding;
use treewise_core::settings::{DEFAULT_SEED, Declared, Range};
use treewise_core::{Error, Result, choices, settings};
use treewise_grammar::{Grammar, Induction};
use treewise_learn::kernel::KernelSettings;

const ABOVE_ZERO: Range = Range::Rule("above 0", |value| value > 0.0 && value.is_finite());
const SECOND_STAGE: &str = "Finding a tree with those features";

choices! {
    /// How the features of the output are predicted.
    pub enum Estimator {
        /// Kernel ridge regression of their counts (eqs. 1 and 2).
        Ridge = "ridge",
        /// A kernel multinomial model of each nonterminal's rules (eq. 5).
        Softmax = "softmax",
        /// Maximum-margin regression of their counts.
        MaxMargin = "max-margin",
        /// The odds of each label over each span, from the tokens at its ends.
        Anchored = "anchored",
    }
}

choices! {
    /// How a tree is found from the predicted features.
    pub enum PreImage {
        /// The most probable parse.
        Viterbi = "viterbi",
        /// The tree with the most expected brackets, by the inside-outside algorithm.
        Brackets = "brackets",
        /// Of the k best parses, the nearest to the prediction (eq. 3, or eq. 4 under an output kernel).
        Nearest = "nearest",
    }
}

settings! {
    /// The first stage, and how its settings are chosen.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    pub struct Estimation {
        /// What predicts the output's features.
        #[setting]
        pub estimator: Estimator = Estimator::Anchored,
        /// The kernel between inputs, on the views words and tags, or input for strings.
        #[setting(placeholder("KERNEL"), by_default("a sum of spectra"))]
        pub kernel: Option<String> = None,
        /// The strengths of regularisation to choose among.
        ///
        /// These are the paper's μ. For maximum margin, C is 1/μ.
        #[setting(range(ABOVE_ZERO), name("penalty"),
            by_default("a search from 1,30,1000, or 0.01,0.3,10 for strings"))]
        pub penalties: Option<Vec<f64>> = None,
        /// With more than N examples, approximate the kernel through N of them.
        ///
        /// This is Nyström's approximation.
        #[setting(at_least(1))]
        pub rank: usize = 3000,
        /// The folds of the cross-validation.
        #[setting(must_be("from 2 to 1,000,000", |folds| (2.0..=1e6).contains(&folds)), name("cv"), keyword("cv"))]
        pub folds: usize = 5,
        /// Decides the generated data, the folds and the order of training.
        #[setting(keyword("random_state"))]
        pub seed: u64 = DEFAULT_SEED,
        /// The encoding of the word vectors that a kernel names, if it is not UTF-8.
        #[serde(skip)]
        pub encoding: Option<Encoding> = None,
    }
}

impl Estimation {
    pub(super) fn kernel_settings(&self, expression: &str) -> KernelSettings {
        let mut settings = KernelSettings::new(expression);
        settings.encoding = self.encoding;
        settings
    }

    pub(super) fn check_kernel(&self, expression: Option<&str>) -> Result<()> {
        expression.map_or(Ok(()), |expression| self.kernel_settings(expression).check())
    }
}

settings! {
    /// How to learn to predict trees.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    pub struct Settings {
        /// The grammar; by default, with parent annotation and horizontal markovisation.
        pub induction: Induction = {
            let mut induction = Induction::default();
            (induction.parent_annotation, induction.horizontal_markov) = (true, Some(2));
            induction
        },
        /// The user's grammar in place of an induced one, from [`set_grammar`](Self::set_grammar).
        #[serde(skip)]
        pub grammar: Option<Grammar> = None,
        /// Whether the trees are [those of base pairs](treewise_core::format::tree_of_pairs).
        pub predicts_pairs: bool = false,
        /// The first stage. A kernel sees the views `words` and, if the grammar's terminals are tags, `tags`.
        pub estimation: Estimation = Estimation::default(),
        /// Raise each predicted count of a rule to at least this.
        #[setting(range(ABOVE_ZERO))]
        pub floor: f64 = 1e-3,
        /// Predict only the N commonest rules one by one.
        #[setting(at_least(1))]
        pub max_rules: usize = 1000,
        /// For the anchored model: the powers of the grammar's probabilities to choose from.
        #[setting(range(ABOVE_ZERO), name("grammar_weight"),
            by_default("a search from 0.5,1, and the grammar alone"))]
        pub grammar_weights: Option<Vec<f64>> = None,
        /// How the tree is found: the most probable parse, the most expected brackets, or the nearest to
        /// the prediction of the k best.
        #[setting(under(SECOND_STAGE))]
        pub pre_image: PreImage = PreImage::Viterbi,
        /// How many parses the nearest is chosen from; implies --pre-image nearest.
        #[setting(within(1, 100_000), under(SECOND_STAGE))]
        pub k_best: usize = 50,
        /// The kernel under which trees are near, such as sst; implies --pre-image nearest.
        #[setting(placeholder("KERNEL"), by_default("that of their counts of rules"), under(SECOND_STAGE))]
        pub output_kernel: Option<String> = None,
    }
}

impl Settings {
    /// An error if a value is out of range, or does not suit the estimator.
    pub fn check(&self) -> Result<()> {
        self.check_values()?;
        self.estimation.check_kernel(self.estimation.kernel.as_deref())?;
        self.estimation.check_kernel(self.output_kernel.as_deref())
    }

    /// All but the kernels, whose files of word vectors a trained model no longer needs.
    pub(super) fn check_values(&self) -> Result<()> {
        self.estimation.check_ranges()?;
        self.check_ranges()?;
        if self.predicts_pairs && self.grammar.is_none() {
            return Err(Error::setting("grammar", "is needed for RNA, since base pairs name no rules"));
        } else if self.predicts_pairs && self.pre_image == PreImage::Brackets {
            return Err(Error::setting(
                "pre_image",
                "is viterbi or nearest for RNA, since only a derivation pairs bases",
            ));
        }
        let needs_kernel = [
            ("kernel", self.estimation.kernel.is_some()),
            ("output_kernel", self.output_kernel.is_some()),
            ("the nearest pre-image, which k_best asks for,", self.pre_image == PreImage::Nearest),
        ];
        match needs_kernel.into_iter().find(|(_, is_set)| *is_set) {
            Some((name, _)) if self.estimation.estimator == Estimator::Anchored => {
                Err(Error::setting(name, "needs the estimator ridge, softmax or max-margin"))
            }
            _ => Ok(()),
        }
    }
}
