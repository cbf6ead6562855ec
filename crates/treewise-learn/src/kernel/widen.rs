//! Widening a kernel under whose defaults the examples resemble only themselves.
//!
//! On large trees, the largest fragments outweigh all that two trees can share, and so do distances in large
//! units under `rbf`. The Gram matrix is then nearly the identity, and a model of it can only memorise.
//!
//! The sign of it is that three in four examples have no cosine of 0.02 with any other.

use treewise_core::Result;
use treewise_core::example::Example;

use super::diagnosis::FAINT;
use super::{CompositeKernel, GramMatrix, KernelSettings};

/// The mean cosine of two examples at which a kernel is wide enough.
const ENOUGH: f64 = 0.25;
const MAX_STEPS: usize = 20;

impl KernelSettings {
    /// The kernel to train with, and a note if it is wider than that of [`build`](Self::build). Each step halves
    /// the decays and divides `rbf`'s gamma by ten, but only where they are left at their defaults.
    pub(crate) fn build_for_training(
        &self,
        examples: &[Example],
    ) -> Result<(CompositeKernel, Option<String>)> {
        let kernel = self.build(examples)?;
        // A sample is cheap, and the nearest of all examples is no farther than the nearest in it.
        let sample = Vec::from_iter(GramMatrix::sampled(examples.len()).map(|item| examples[item].clone()));
        let is_peaked = GramMatrix::square(&kernel, &sample).is_ok_and(|gram| gram.is_nearly_identity());
        if !is_peaked || GramMatrix::square(&kernel, examples)?.resemblance()? >= FAINT {
            return Ok((kernel, None));
        }
        let (usual, mut wider) = (Self::default(), self.clone());
        let factor = |is_default: bool| if is_default && !self.keeps_decays { 0.5 } else { 1.0 };
        for step in 1..=MAX_STEPS {
            wider.lambda *= factor(self.lambda == usual.lambda);
            wider.mu *= factor(self.mu == usual.mu);
            wider.gamma = 10f64.powi(step as i32).recip();
            let widened = wider.build(examples)?;
            if widened.to_string() == kernel.to_string() {
                break;
            } else if GramMatrix::square(&widened, &sample)?.mean_cosine()? >= ENOUGH {
                let sign = format!("under {kernel} the Gram matrix is nearly the identity");
                let note = format!("{sign}, so the model has {widened}; a value in the expression is kept");
                return Ok((widened, Some(note)));
            }
        }
        Ok((kernel, None))
    }
}
