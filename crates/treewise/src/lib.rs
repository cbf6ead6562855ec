//! Machine learning on trees.
//!
//! A [`Forest`](tree::Forest) is a set of competing trees that share their common parts, and a
//! [`Utility`](learn::Utility) scores each of them. The learners in [`learn`] make a utility from
//! any forests whose right trees are known:
//!
//! ```
//! use treewise::Progress;
//! use treewise::learn::{PerceptronSettings, Utility};
//! use treewise::tree::{Forest, Tree};
//!
//! let high: Tree = "(VP V (NP N) (PP P))".parse()?;
//! let low: Tree = "(VP V (NP N (PP P)))".parse()?;
//! let forests = vec![Forest::from_trees([&high, &low], Some(1))?];
//! let perceptron = PerceptronSettings::default().fit(&forests, None, &Progress::new())?.model;
//! let scores = perceptron.scores(&forests[0])?;
//! assert!(scores[1] > scores[0]);
//! # Ok::<(), treewise::Error>(())
//! ```
//!
//! [`attach`] makes such forests from a treebank, one for each word:
//!
//! ```
//! use treewise::Progress;
//! use treewise::attach::{Corpus, Inventory, Learner, Settings};
//! use treewise::format::{OnMalformed, Treebank};
//!
//! let (mut train, _) = Corpus::new(&Treebank::sample()?, OnMalformed::Stop)?;
//! let test = train.hold_out(30, 0)?;
//! let (inventory, progress) = (Inventory::new(&train), Progress::new());
//! let (model, _) = Settings::default().fit(Learner::Perceptron, &inventory, &train, None, &progress)?;
//! assert!(model.evaluate(&test, &progress)?.accuracy > 70.0);
//! # Ok::<(), treewise::Error>(())
//! ```
//!
//! [`kernel`] compares trees, [`grammar`] parses with stochastic grammars, [`kde`] learns to predict
//! trees, and [`score`] measures them.
//!
//! The library never prints. It works on the current rayon thread pool, and its results do not
//! depend on the pool's size.
//!
//! A program that follows the README, the manual or the examples on these pages keeps working. We break
//! one only where users gain, and `CHANGELOG.md` then gives the upgrade step. Anything else may change, and
//! so may all of the `treewise-*` crates behind this one. A model that a release saved opens, whole, in
//! every later one.

pub use treewise_core::{Error, Fault, Place, Progress, Result};

/// First-pass attachment: how the next word joins the parse so far.
pub mod attach {
    pub use treewise_parse::attach::{
        Comparison, ConnectionPath, ContextualSettings, Contrast, Corpus, Evaluation, Experiment, History,
        Inventory, Learner, Model, PathSource, PerClass, Run, Settings, Size, Splits, WordClasses,
    };
}

/// Pictures of trees: one layout, as text, SVG or TikZ.
///
/// ```
/// use treewise::draw::{Drawing, Format, Mark, Tone};
///
/// let tree = "(S (NP We) (VP won))".parse()?;
/// let drawing = Drawing::new(&tree).with_mark(Mark::new([3, 4], Tone::Positive))?;
/// let lines = ["   S", "┌──┴──┐", "NP   [VP]", "│     ┃", "We  [won]", ""];
/// assert_eq!(drawing.render(Format::Text)?, lines.join("\n"));
/// # Ok::<(), treewise::Error>(())
/// ```
pub mod draw {
    pub use treewise_core::draw::{Drawing, Format, Mark, Tone};
}

/// Pretrained transformers, and the trait for any other map from words to vectors.
///
/// ```
/// use std::sync::Arc;
///
/// use treewise::encoder::{Encoder, NetworkSettings, Shape};
/// use treewise::format::Treebank;
/// use treewise::kde::SpanParser;
/// use treewise::{Progress, Result};
///
/// /// Marks a word's last letter.
/// struct LastLetter;
///
/// impl Encoder for LastLetter {
///     fn shape(&self) -> Shape {
///         Shape { layers: 1, width: 32 }
///     }
///
///     fn is_causal(&self) -> bool {
///         true
///     }
///
///     fn encode(&self, sentences: &[&[&str]]) -> Result<Vec<f32>> {
///         let letters = sentences.concat().into_iter().map(|word| word.bytes().last().unwrap_or(0) % 32);
///         Ok(letters.flat_map(|letter| (0..32).map(move |place| f32::from(place == letter))).collect())
///     }
/// }
///
/// let trees = Vec::from_iter(Treebank::sample()?.trees.iter().filter_map(|tree| tree.cleaned()));
/// let mut settings = NetworkSettings::default();
/// (settings.epochs, settings.hidden) = (2, 64);
/// // Or: PretrainedSettings::default().open("FacebookAI/roberta-base", &progress)?
/// let (parser, _) = SpanParser::fit(Arc::new(LastLetter), &settings, &trees, &Progress::new())?;
/// assert_eq!(parser.k_best(&["Dogs", "bark", "."], 5)?.len(), 5);
/// # Ok::<(), treewise::Error>(())
/// ```
pub mod encoder {
    pub use treewise_encoder::{
        Encoder, NetworkSettings, Opening, Origin, Precision, Pretrained, PretrainedSettings, Shape, Source,
    };
    pub use treewise_transformer::{Checkpoint, LanguageModel, Passage, Prediction, Reader, Transformer};
}

/// The files and the report of EVALB, the standard bracket scorer.
///
/// ```
/// use treewise::evalb::{Evaluation, Parameters, SentenceFile};
///
/// let gold = SentenceFile::from_text("gold", "(S (NP (N a)) (VP (V b)))\n(S (N c))\n");
/// let test = SentenceFile::from_text("test", "(S (NP (N a)) (VP (V b)))\n(())\n");
/// let evaluation = Evaluation::new(&Parameters::default(), &gold, &test);
/// assert_eq!((evaluation.all.f1, evaluation.all.skipped), (100.0, 1));
/// assert!(evaluation.to_string().contains("Bracketing FMeasure       = 100.00"));
/// ```
pub mod evalb {
    pub use treewise_core::evalb::{Comparison, Evaluation, Parameters, SentenceFile};
}

/// Labelled examples, each with named views: trees, vectors or text.
pub mod example {
    pub use treewise_core::example::{Example, Item};
}

/// Reading treebanks, examples, sentences and k-best lists.
///
/// Text is UTF-8, or what its byte-order mark says. For any other encoding, and to declare a format, a
/// separator or a workbook's sheet, give a reader an [`Input`](format::Input) in place of the path:
///
/// ```no_run
/// use treewise::format::{Encoding, Input, OnMalformed, Treebank};
///
/// let input = Input::new("negra.mrg").with_encoding("windows-1252".parse::<Encoding>()?);
/// let treebank = Treebank::read(&[input], OnMalformed::Stop)?;
/// # Ok::<(), treewise::Error>(())
/// ```
pub mod format {
    pub use treewise_core::format::{
        Columns, Comma, Dataset, Encoding, Format, Input, KBestLists, Known, LabelFrom, OnMalformed, Parsing,
        PlacedTree, Quoting, ScoredTree, Sentence, Separator, Stimuli, Strand, Structures, TextStream,
        ToInput, Tokenizer, Treebank, pairs_in_tree, tree_of_pairs,
    };
}

/// Stochastic context-free grammars, with rules of any length, unary cycles and empty rules.
///
/// ```
/// use treewise::format::Sentence;
/// use treewise::grammar::{Grammar, Parser, RuleScores};
///
/// let grammar: Grammar = "S -> S 'and' S [0.2] | 'this' [0.5] | 'that' [0.3]".parse()?;
/// let sentence = Sentence::new(["this", "and", "that"]);
/// let parse = Parser::new(grammar).viterbi(&sentence, &RuleScores::default()).unwrap();
/// assert_eq!(parse.tree.to_string(), "(S (S this) and (S that))");
/// assert!((parse.log_probability.exp() - 0.03).abs() < 1e-12);
/// # Ok::<(), treewise::Error>(())
/// ```
///
/// Definite clause grammars are the same type, in Prolog's notation:
///
/// ```
/// use treewise::format::Sentence;
/// use treewise::grammar::{Parser, RuleScores};
///
/// let parser = Parser::new("1 :: s --> w(X), w(X).  0.25 :: w(a) --> [a].  0.75 :: w(b) --> [b].".parse()?);
/// let log = parser.log_probability(&Sentence::new(["a", "a"]), &RuleScores::default())?;
/// assert!((log.exp() - 0.0625).abs() < 1e-12);
/// assert!(parser.viterbi(&Sentence::new(["a", "b"]), &RuleScores::default()).is_err());
/// # Ok::<(), treewise::Error>(())
/// ```
pub mod grammar {
    pub use treewise_grammar::{
        Cleaning, Grammar, Induction, Parse, Parser, Reestimated, Reestimation, Rule, RuleScores, Sampler,
        Symbol, Terminals, Unparsed,
    };
}

/// The word-by-word parser, and its measures.
///
/// ```
/// use treewise::Progress;
/// use treewise::format::{OnMalformed, Treebank};
/// use treewise::incremental::{Beam, ParserSettings, TrainingTrees};
///
/// let (trees, _) = TrainingTrees::new(&Treebank::sample()?, OnMalformed::Stop)?;
/// let parser = ParserSettings::default().fit(&trees, &Progress::new())?;
/// let expected = parser.measures(&["The", "water"], Beam::SURPRISAL)[1].surprisal;
/// assert!(expected < parser.measures(&["The", "of"], Beam::SURPRISAL)[1].surprisal);
/// # Ok::<(), treewise::Error>(())
/// ```
///
/// ```no_run
/// use treewise::format::Stimuli;
/// use treewise::incremental::{Parser, SurprisalSettings};
///
/// let (stimuli, mut rows) = (Stimuli::new(["The old man the boats."]), Vec::new());
/// Parser::english()?.surprisal(&stimuli, &SurprisalSettings::default(), &Default::default(), |row| {
///     rows.push(row);
///     Ok::<(), treewise::Error>(())
/// })?;
/// assert_eq!(rows[4].word, "boats.");
/// # Ok::<(), treewise::Error>(())
/// ```
///
/// Text of any length is read as it arrives, and written as the command writes it:
///
/// ```no_run
/// use std::io::Write;
///
/// use treewise::format::TextStream;
/// use treewise::incremental::{ParseSettings, Parser};
///
/// let (text, settings) = (TextStream::open(&["-"])?, ParseSettings::default());
/// let mut print = |piece: &[u8]| std::io::stdout().write_all(piece);
/// Parser::english()?.write_parses(text, &settings, &Default::default(), &mut print)?;
/// # Ok::<(), treewise::incremental::Stop>(())
/// ```
pub mod incremental {
    pub use treewise_parse::incremental::{
        Beam, Measures, Parse, Parser, ParserSettings, SurprisalSettings, TrainingTrees, WordRow,
    };
    pub use treewise_parse::incremental::{Context, GoldMeasures, LmMeasures};
    pub use treewise_parse::stream::{ParseSettings, RowLayout, Shown, Sink, Stop};
    pub use treewise_parse::{AnyParser, AttachmentScores, ComplexitySettings};
}

/// Kernel dependency estimation: predicting a tree from a string.
///
/// ```
/// use treewise::Progress;
/// use treewise::format::{OnMalformed, Sentence, Treebank};
/// use treewise::kde::Settings;
///
/// let settings = Settings::default();
/// let (trees, _) = settings.induction.prepare(&Treebank::sample()?, OnMalformed::Stop)?;
/// let (model, _) = settings.fit(&trees[..60], Some(&trees[60..80]), &Progress::new())?;
/// let parse = model.parse(&Sentence::of_tree(&trees[0])).unwrap();
/// assert_eq!(parse.tree, trees[0]);
/// # Ok::<(), treewise::Error>(())
/// ```
pub mod kde {
    pub use treewise_kde::{
        Comparison, Estimator, Experiment, Generator, Model, PreImage, Settings, StringModel, StringSettings,
        System, Task,
    };
    pub use treewise_spans::SpanParser;
}

/// Tree kernels, expressions that combine them, and Gram matrices.
///
/// A kernel of your own needs only its value for a pair of trees:
///
/// ```
/// use treewise::format::{Columns, Dataset, OnMalformed};
/// use treewise::kernel::{GramMatrix, Kernel, KernelSettings};
/// use treewise::tree::Tree;
///
/// /// Decays with the difference in size.
/// struct Size(f64);
///
/// impl Kernel for Size {
///     type Prepared = usize;
///
///     fn prepare(&self, tree: &Tree) -> usize {
///         tree.node_count()
///     }
///
///     fn evaluate(&self, first: &usize, second: &usize) -> treewise::Result<f64> {
///         Ok(self.0.powi(first.abs_diff(*second) as i32))
///     }
/// }
///
/// let mut settings = KernelSettings::new("size(lambda=0.5) + sst");
/// settings.define("size", |arguments| arguments.decay("lambda").map(Size))?;
/// let examples = Dataset::parse("(A a) (B b c)", "trees", &Columns::default(), OnMalformed::Stop)?.examples;
/// let gram = GramMatrix::square(&settings.build(&examples)?, &examples)?;
/// assert_eq!(gram.to_vec(&Default::default())?, [2.0, 0.5, 0.5, 2.0]);
/// # Ok::<(), treewise::Error>(())
/// ```
pub mod kernel {
    pub use treewise_learn::kernel::{
        Arguments, CompositeKernel, Feature, FeatureMap, FragmentSpace, GramMatrix, Kernel, KernelSettings,
        Neighbour, Neighbourhood,
    };
}

/// Learning to classify, regress and rank trees, and to choose among those of a forest.
pub mod learn {
    pub use treewise_learn::learn::{
        Cell, ClassWeights, Explanation, Forests, Learner, Loss, Order, Perceptron, PerceptronSettings,
        Predictions, Predictor, PredictorSettings, Recipe, RecursiveSettings, Search, Task, Trained, Update,
        Utility, Vote,
    };
    pub use treewise_parse::parse_examples;
}

/// The budget of memory, which is the whole process's. A job that would pass it is refused before it allocates.
///
/// ```
/// treewise::memory::set_budget(Some(500_000_000));
/// assert!(treewise::memory::budget() <= 500_000_000);
/// ```
pub mod memory {
    pub use treewise_core::memory::{budget, set_budget};
}

/// Results as HTML pages. Each is one file of bounded size that asks for nothing else.
///
/// ```
/// use treewise::attach::{Corpus, Experiment, Learner, Splits};
/// use treewise::format::{OnMalformed, Treebank};
/// use treewise::{Progress, report};
///
/// let (mut train, _) = Corpus::new(&Treebank::sample()?, OnMalformed::Stop)?;
/// let (dev, test) = (train.hold_out(10, 0)?, train.hold_out(30, 0)?);
/// let mut experiment = Experiment::default();
/// experiment.learners = vec![Learner::Frequency];
/// let comparison = experiment.run(&Splits { train, dev, test }, &Progress::new())?;
/// assert!(report::attachment(&comparison)?.contains("Worst mistakes"));
/// # Ok::<(), treewise::Error>(())
/// ```
pub mod report {
    pub use treewise_report::{attachment, kde, surprisal};
}

/// Choosing among the k best parses of a sentence.
///
/// ```
/// use treewise::Progress;
/// use treewise::format::{KBestLists, ScoredTree};
/// use treewise::rerank::Settings;
/// use treewise::tree::Tree;
///
/// let high: Tree = "(VP (VB eat) (NP (NN pizza)) (PP (IN with) (NN cheese)))".parse()?;
/// let low: Tree = "(VP (VB eat) (NP (NN pizza) (PP (IN with) (NN cheese))))".parse()?;
/// let list = vec![ScoredTree::new(high, -20.0), ScoredTree::new(low.clone(), -20.5)];
/// let (lists, gold) = (KBestLists::from(vec![list.clone(); 20]), vec![low.clone(); 20]);
/// let (reranker, _) = Settings::default().fit(&lists, &gold, &Progress::new())?;
/// assert_eq!(reranker.rerank(list)?[0].tree, low);
/// # Ok::<(), treewise::Error>(())
/// ```
pub mod rerank {
    pub use treewise_parse::rerank::{Learner, Reranker, Settings};
}

/// How good a prediction is, and whether two systems differ.
///
/// ```
/// use treewise::score::{BracketRules, BracketTotals};
///
/// let gold = "(TOP (S (NP (PRP It)) (VP (VBZ works) (ADVP (RB well))) (. .)))".parse()?;
/// let test = "(TOP (S (NP (PRP It)) (VP (VBZ works)) (ADVP (RB well)) (. .)))".parse()?;
/// let score = BracketRules::collins().with_gold_punctuation().score(&gold, &test);
/// assert_eq!(BracketTotals::of([&score]).f1, 75.0);
/// # Ok::<(), treewise::Error>(())
/// ```
pub mod score {
    pub use treewise_core::score::{
        BracketRules, BracketTotals, LabelTotals, PairTotals, PairedBootstrap, SentenceScore, SentenceStatus,
        paired_bootstrap,
    };
}

/// What can be read off a given tree: the nodes that match a pattern, and each word's complexity.
///
/// ```
/// use treewise::syntax::{Complexity, Pattern};
/// use treewise::tree::Tree;
///
/// let tree: Tree = "(S (NP (DT The) (NN dog)) (VP (VBD chased) (NP (NNS cats))))".parse()?;
/// let objects: Pattern = "NP $- /^VB/".parse()?;
/// assert_eq!(objects.find(&tree)?.len(), 1);
/// assert_eq!(Complexity::of_words(&tree, None, false)?[0].top_down, 2);
/// # Ok::<(), treewise::Error>(())
/// ```
pub mod syntax {
    pub use treewise_syntax::{Complexity, Count, DLT_VARIANTS, Locality, Matcher, Matches, Pattern};
}

/// Ordered labelled trees, and forests of them that share subtrees.
pub mod tree {
    pub use treewise_core::tree::{
        Candidate, DependencyTree, DependencyWord, Forest, Label, Node, NodeId, Tree, TreeBuilder,
    };
}
