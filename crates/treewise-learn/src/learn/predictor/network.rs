//! The recursive network on examples: how they become its forests.

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use treewise_core::example::{Example, GraphNode, Item, listed, view_names};
use treewise_core::format::container::Container;
use treewise_core::score::Regression;
use treewise_core::tree::{Forest, KnownNodes, Label, NodeId};
use treewise_core::{Error, Fault, Progress, Result, parallel};
use treewise_nn::softmax::softmax_f64;

use super::explanation::{Request, unexplainable};
use super::header::Scale;
use super::losses::{Loss, Supervised};
use super::scorer::{MISFIT, Scorer, Training, TrainingSet};
use super::{Explanation, PredictorSettings, Targets, Task};
use crate::learn::{Fitted, Learn, Loaded, RecursiveNetwork, RecursiveSettings, Shape, Utility};

/// The base score has a single weight, which must keep up with the whole network: this makes it learn
/// as many times as fast. Saved models depend on the value.
pub(super) const BASE_GAIN: f32 = 10.0;

/// The margin that a standard deviation of a faultless base score gives before training.
const BASE_MARGIN: f32 = 4.0;

/// How an example becomes the network's input, and its output a score.
#[derive(Clone, Serialize, Deserialize)]
struct Encoding {
    settings: RecursiveSettings,
    shape: Shape,
    views: Vec<String>,
    features: Vec<Scale>,
    target: Scale,
}

pub(super) struct ExampleNetwork {
    encoding: Encoding,
    network: RecursiveNetwork,
}

impl Learn<PredictorSettings> for ExampleNetwork {
    fn fit(
        settings: &PredictorSettings,
        data: TrainingSet<'_>,
        progress: &Progress,
    ) -> Fitted<PredictorSettings> {
        let split = data.split(settings.seed, progress)?;
        let (examples, targets, dev) = (data.examples, &*split.train, split.dev());
        let encoding = settings.encoding(examples, targets)?;
        let weights = targets.weights(&settings.class_weights)?;
        let loss_on =
            |targets| Loss { targets, order: settings.order, weights: &weights, scale: encoding.target };
        let dev = dev
            .map(|(examples, dev)| Ok::<_, Error>((loss_on(dev), encoding.forests(examples, &dev.groups)?)));
        let objective = Supervised {
            initial_base_weight: initial_base_weight(examples, targets),
            train: loss_on(targets),
            dev: dev.transpose()?,
        };
        let forests = encoding.forests(examples, &targets.groups)?;
        let trained = encoding.settings.fit_to(&objective, encoding.shape, &forests, progress)?;
        let dev_loss = trained.dev_curve.iter().map(|error| error.loss).collect();
        let training = Training { dev_loss, warnings: Vec::new() };
        Ok((Arc::new(Self { encoding, network: trained.model }), training))
    }

    fn save(&self, container: &mut Container) {
        container.put_field("encoding", &self.encoding);
        self.network.store(container, "network");
    }

    fn load(container: &Container, classes: &[String]) -> Loaded<PredictorSettings> {
        let encoding: Encoding = container.field("encoding")?;
        if !encoding.is_sound(classes.len()) {
            return Err(MISFIT.into());
        }
        let network = RecursiveNetwork::restore(container, "network", &encoding.settings, encoding.shape)?;
        Ok(Arc::new(Self { encoding, network }))
    }
}

impl PredictorSettings {
    pub(super) fn network_views(&self, examples: &[Example]) -> Result<Vec<String>> {
        let mut views = self.kernel.views.clone();
        if views.is_empty() {
            let is_structure = |item: &Item| matches!(item, Item::Tree(_) | Item::Graph(_));
            views = view_names(examples, is_structure).iter().map(Label::to_string).collect();
        }
        if views.is_empty() {
            let all = listed(&view_names(examples, |_| true));
            let cause = format!("the network needs a view with a tree or a graph; the views are: {all}");
            return Err(Error::Data(cause));
        }
        Ok(views)
    }

    fn encoding(&self, examples: &[Example], targets: &Targets) -> Result<Encoding> {
        let views = self.network_views(examples)?;
        let of_example = |item: usize| views.iter().flat_map(move |view| examples[item].view(view));
        let items = targets.items().flat_map(of_example).flatten();
        let nodes = items.flat_map(|item| if let Item::Graph(graph) = item { &graph[..] } else { &[] });
        let labels: Vec<&[f32]> =
            nodes.map(|node| &node.features[..]).filter(|features| !features.is_empty()).collect();
        let scale = |number: usize| {
            Scale::of(labels.iter().filter_map(move |label| label.get(number).copied().map(f64::from)))
        };
        let features: Vec<Scale> = (0..labels.first().map_or(0, |label| label.len())).map(scale).collect();
        let mut settings = self.recursive.clone();
        settings.seed = self.seed;
        let shape = Shape { outputs: targets.classes.len().max(1), features: features.len(), direct: true };
        let values = targets.items().filter(|_| self.task == Task::Regress).map(|item| targets.values[item]);
        Ok(Encoding { settings, shape, views, features, target: Scale::of(values) })
    }
}

/// A ranker starts from the base score, as far as that agrees with the labels. From nothing, it would
/// overfit a small set before the base score's weight had grown.
pub(super) fn initial_base_weight(examples: &[Example], targets: &Targets) -> f32 {
    let items = targets.items().filter(|_| targets.task == Task::Rank);
    let pairs = items.filter_map(|item| Some((examples[item].base_score?, targets.values[item])));
    Regression::new(pairs).pearson.unwrap_or(0.0) as f32 * BASE_MARGIN / BASE_GAIN
}

impl Encoding {
    /// Whether it can be what a file says it is, for so many `classes`.
    fn is_sound(&self, classes: usize) -> bool {
        self.shape.outputs == classes.max(1)
            && self.shape.features == self.features.len()
            && self.shape.direct
            && !self.views.is_empty()
            && self.features.iter().chain([&self.target]).all(|scale| scale.is_sound())
    }

    fn forests(&self, examples: &[Example], groups: &[Vec<usize>]) -> Result<Vec<Forest>> {
        Ok(parallel::try_map(groups.iter(), |group| self.forest(group.iter().map(|&item| &examples[item])))?)
    }

    /// An example with several trees gets one node above them.
    fn forest<'a>(&self, examples: impl Iterator<Item = &'a Example>) -> Result<Forest, Fault> {
        let (mut forest, mut known) = (Forest::new(), KnownNodes::default());
        for example in examples {
            let mut roots = Vec::new();
            for view in &self.views {
                for item in example.view(view)? {
                    roots.push(match item {
                        Item::Empty => forest.leaf(Label::new("<empty>")),
                        Item::Tree(tree) => forest.merge(tree, &mut known),
                        Item::Graph(graph) => self.add_graph(graph, example, &mut forest)?,
                        _ => return Err(example.wrong_kind(view, item, "a tree or a graph")),
                    });
                }
            }
            let root = if let [only] = roots[..] {
                only
            } else {
                let top = forest.leaf(Label::new("<example>"));
                roots.into_iter().fold(top, |prefix, child| forest.extend(prefix, child))
            };
            forest.add_scored(root, BASE_GAIN * example.base_score.unwrap_or_default() as f32);
        }
        Ok(forest)
    }

    fn add_graph(
        &self,
        nodes: &[GraphNode],
        example: &Example,
        forest: &mut Forest,
    ) -> Result<NodeId, Fault> {
        let mut ids = Vec::new();
        for GraphNode { label, features, children } in nodes {
            let (found, expected) = (features.len(), self.features.len());
            if found != 0 && found != expected {
                let cause = format!("a node has {found} features, where those in training have {expected}");
                return Err(example.fault(cause));
            }
            let scaled = features.iter().zip(&self.features);
            let scaled = scaled.map(|(&value, scale)| scale.standardize(value.into()) as f32);
            let prefix =
                if found == 0 { forest.leaf(*label) } else { forest.leaf_with(*label, scaled.collect()) };
            ids.push(children.iter().fold(prefix, |prefix, &child| forest.extend(prefix, ids[child])));
        }
        Ok(ids[nodes.len() - 1])
    }
}

impl Scorer for ExampleNetwork {
    fn views(&self) -> Vec<&str> {
        self.encoding.views.iter().map(String::as_str).collect()
    }

    fn link(&self) -> Option<fn(&mut [f64])> {
        Some(softmax_f64)
    }

    fn explain(&self, _: Request<'_>) -> Result<Vec<Explanation>> {
        Err(unexplainable("a network has no fragments or support examples"))
    }

    fn scores(&self, examples: &[Example], progress: &Progress) -> Result<Vec<Vec<f64>>> {
        progress.plan(examples.len());
        let score = |scratch: &mut _, example: &Example| {
            let mut scores = Vec::new();
            progress.advance(1)?;
            self.network.score_into(&self.encoding.forest([example].into_iter())?, scratch, &mut scores)?;
            Ok(scores.into_iter().map(|score| self.encoding.target.restore(score)).collect())
        };
        examples.par_iter().map_init(Default::default, score).collect::<Vec<_>>().into_iter().collect()
    }
}
