//! The tree kernels. The built-in ones compute a row at a time: one tree against an index of many.
//!
//! The index merges equal subtrees into a DAG and sorts them into buckets, by production or by label. A node
//! of the query meets only its own bucket, so Δ is computed once for each distinct subtree that can
//! match, and then added to every tree that holds it.

mod buckets;
mod children;
mod dag;
pub(super) mod partial;
mod postings;
mod schedule;
mod sequences;
mod similarity;
mod subsequences;
mod subset;
pub(super) mod subset_pair;
pub(super) mod subtree;
mod tags;
