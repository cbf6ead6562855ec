//! A perceptron in a model file: its stored trees, from which the fragments are listed again.

use treewise_core::format::container::{Container, Damage};
use treewise_core::settings::DECAY;
use treewise_core::tree::{Forest, Label, NodeId};

use super::hyperplane::{Hyperplane, Weight};
use super::{Perceptron, PerceptronSettings};
use crate::kernel::Decays;

/// In place of a prefix, marks a leaf; the second number is then its label's position.
const LEAF: u32 = u32::MAX;

/// Shared nodes can describe trees far larger than the file. Together they may have so many nodes more
/// than if each held every node of the file once.
const MAX_EXTRA_NODES: u64 = 1 << 24;

impl Perceptron {
    #[doc(hidden)]
    pub fn store(&self, container: &mut Container, prefix: &str) {
        let (mut labels, mut nodes) = (Vec::new(), Vec::new());
        for node in self.support.nodes() {
            if node.arity == 0 {
                nodes.extend([LEAF, labels.len() as u32]);
                labels.push(node.label);
            } else {
                nodes.extend([node.prefix.0, node.child.0]);
            }
        }
        let roots: Vec<u32> = self.support.candidates().iter().map(|tree| tree.root.0).collect();
        let weights: Vec<f64> =
            self.weights.iter().flat_map(|weight| [weight.latest, weight.accumulator]).collect();
        container.put_field(&format!("{prefix}.labels"), &labels);
        if let decays = &self.kernel.decays
            && !decays.is_uniform()
        {
            container.require_version(2);
            container.put_json(&format!("{prefix}.decays"), &(decays.common, decays.own.to_string()));
        }
        container.put_field(&format!("{prefix}.steps"), &self.steps);
        container.put_tensor(&format!("{prefix}.nodes"), &[nodes.len() / 2, 2], &nodes);
        container.put_tensor(&format!("{prefix}.roots"), &[roots.len()], &roots);
        container.put_tensor(&format!("{prefix}.weights"), &[roots.len(), 2], &weights);
    }

    #[doc(hidden)]
    pub fn restore(
        container: &Container,
        prefix: &str,
        settings: &PerceptronSettings,
    ) -> Result<Self, Damage> {
        let labels: Vec<Label> = container.field(&format!("{prefix}.labels"))?;
        let nodes: Vec<u32> = container.tensor(&format!("{prefix}.nodes"))?;
        let roots: Vec<u32> = container.tensor(&format!("{prefix}.roots"))?;
        let weights: Vec<f64> = container.tensor(&format!("{prefix}.weights"))?;
        let malformed = || format!("the stored trees of {prefix} are malformed");
        if weights.len() != 2 * roots.len() {
            return Err(malformed());
        }

        let mut support = Forest::new();
        let mut built: Vec<(NodeId, u64)> = Vec::new();
        for &[prefix, child] in nodes.as_chunks().0 {
            let [before, last] = [prefix, child].map(|node| built.get(node as usize).copied());
            built.push(match (before, last, labels.get(child as usize)) {
                (_, _, Some(&label)) if prefix == LEAF => (support.leaf(label), 1),
                (Some(prefix), Some(child), _) if prefix.1 + child.1 <= MAX_EXTRA_NODES => {
                    (support.extend(prefix.0, child.0), prefix.1 + child.1)
                }
                _ => return Err(malformed()),
            });
        }

        let roots: Option<Vec<_>> = roots.iter().map(|&root| built.get(root as usize).copied()).collect();
        let roots = roots.ok_or_else(malformed)?;
        let extra: u64 = roots.iter().map(|(_, size)| size.saturating_sub(built.len() as u64)).sum();
        if extra > MAX_EXTRA_NODES {
            return Err(malformed());
        }

        let (mut kernel, name) =
            (settings.kernel().map_err(|cause| cause.to_string())?, format!("{prefix}.decays"));
        if container.has_tensor(&name) {
            let (common, own): (f64, String) = container.json(&name)?;
            let own = own.parse().ok().filter(|_| DECAY.check("lambda", common).is_ok());
            kernel.decays = Decays { common, own: own.ok_or_else(|| format!("{name} are out of range"))? };
        }
        let mut perceptron = Self::untrained(kernel, settings.normalize);
        perceptron.steps = container.field(&format!("{prefix}.steps"))?;
        for (&(root, _), &[latest, accumulator]) in roots.iter().zip(weights.as_chunks().0) {
            let weight = Weight { latest, accumulator };
            perceptron.add(&support.tree(root), weight).map_err(|cause| cause.to_string())?;
        }
        Ok(perceptron)
    }
}
