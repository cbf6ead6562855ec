//! Where SVM-Light-TK's flags do what their user may not expect, or treewise departs from that program.
//!
//! As there, `-t 0` to `-t 3` drop the trees, `-t 11` takes only the first two, and `-W R` or `-V R` leaves
//! out the last of an odd number. A normalised `-S 2` also multiplies by exp(−g(‖x‖² + ‖y‖²)).

use treewise_core::example::{Example, Item, TREES, VECTORS};

use super::Options;
use crate::kernel::{Base, Lists, Term, VectorKernel};

impl Options {
    /// Those that apply to `examples`, which are for training or else to be scored.
    pub fn warnings(&self, examples: &[Example], in_training: bool) -> Vec<String> {
        let has_trees = items(examples, TREES).any(|item| *item != Item::Empty);
        let terms = self.kernel().map(|kernel| kernel.terms).unwrap_or_default();
        let is_damped =
            |term: &Term| matches!(term.base, Base::Vector(VectorKernel::Gaussian { damped: true, .. }));
        let crosses_lists = |term: &Term| {
            matches!(term.base, Base::Vector(VectorKernel::Gaussian { .. }))
                && matches!(term.lists, Lists::All | Lists::Preference)
        };
        let has_content = |item: &Item| {
            !matches!(item, Item::Empty) && !matches!(item, Item::Vector(vector) if vector.is_empty())
        };
        let uses = |view: &str| terms.iter().any(|term| term.view == view);
        let lacks = |view| uses(view) && !items(examples, view).any(has_content);
        let mut views = examples.iter().flat_map(|example| &example.views);
        let warnings = [
            (lacks(TREES), "the kernel is on trees, and these examples have none"),
            (lacks(VECTORS), "the kernel is on vectors, and these examples have no features"),
            (self.plain_kernel().is_some() && has_trees, "-t 0 to -t 3 leave the trees out; -t 5 uses them"),
            (
                views.any(|view| self.items_in_use(view) < view.items.len() && uses(view.name.as_str())),
                "as in SVM-Light-TK, -t 11 uses only the first two trees, and -W R and -V R leave out the last of an odd number",
            ),
            (
                terms.iter().any(is_damped),
                "as in SVM-Light-TK, the normalised RBF kernel is also multiplied by exp(-g(|x|² + |y|²)); -N 1 gives the plain one",
            ),
            (
                terms.iter().any(crosses_lists),
                "under -V A and -V R, SVM-Light-TK's RBF kernel takes the norm of the wrong vector, so scores differ from that program's",
            ),
            (
                in_training && self.kernel_type == 2,
                "SVM-Light-TK trains -t 2 without the vectors' norms; this model is trained with them, and differs from that program's",
            ),
            (
                terms.iter().any(|term| term.name == "st"),
                "the subtree kernel follows its definition, from which SVM-Light-TK's departs, so scores may differ from that program's",
            ),
        ];
        warnings.into_iter().filter(|(applies, _)| *applies).map(|(_, warning)| warning.into()).collect()
    }
}

fn items<'a>(examples: &'a [Example], view: &'a str) -> impl Iterator<Item = &'a Item> {
    examples.iter().flat_map(move |example| example.view(view).unwrap_or_default())
}
