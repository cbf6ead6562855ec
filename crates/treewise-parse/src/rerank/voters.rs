//! The learners of reranking. Each averages several voters, of which every list is held out from one.

use std::sync::Arc;

use treewise_core::format::container::Container;
use treewise_core::{Progress, Result, parallel};
use treewise_learn::learn::{
    CandidateList, Fitted, Learn, Loaded, Perceptron, Problem, RecursiveNetwork, Shape,
};

use super::Settings;

/// Neighbouring sentences share their topic and their words, so they are held out together.
const BLOCKS_FOR_EACH_VOTER: usize = 4;

impl Problem for Settings {
    type Data<'a> = &'a [CandidateList];
    /// The utilities of each list's candidates, from the voter that held the list out.
    type Report = Vec<Vec<f64>>;
    type Header<'a> = &'a Settings;
    type Model = dyn Scorer;
}

pub trait Scorer: Learn<Settings> {
    /// For each voter, the utility of each candidate.
    fn votes(&self, list: &CandidateList) -> Result<Vec<Vec<f64>>>;
}

/// The mean of perceptrons is a perceptron, so the voters are pooled into one.
impl Learn<Settings> for Perceptron {
    fn fit(settings: &Settings, lists: &[CandidateList], progress: &Progress) -> Fitted<Settings> {
        let fit = |voter, train: &[&CandidateList]| {
            let mut perceptron = settings.perceptron.clone();
            perceptron.seed = perceptron.seed.wrapping_add(voter);
            perceptron.fit_lists(train, progress)
        };
        let (voters, utilities) =
            fit_voters(settings.voters, lists, fit, |voter, list| list.utilities(voter))?;
        Ok((Arc::new(settings.perceptron.pool(&voters)?), utilities))
    }

    fn save(&self, container: &mut Container) {
        self.store(container, &prefix(0));
    }

    fn load(container: &Container, settings: &Settings) -> Loaded<Settings> {
        Ok(Arc::new(Self::restore(container, &prefix(0), &settings.perceptron)?))
    }
}

impl Scorer for Perceptron {
    fn votes(&self, list: &CandidateList) -> Result<Vec<Vec<f64>>> {
        Ok(vec![list.utilities(self)?])
    }
}

pub(super) struct Networks(Vec<RecursiveNetwork>);

impl Learn<Settings> for Networks {
    fn fit(settings: &Settings, lists: &[CandidateList], progress: &Progress) -> Fitted<Settings> {
        let fit = |voter, train: &[&CandidateList]| {
            let mut network = settings.recursive.clone();
            network.seed = network.seed.wrapping_add(voter);
            network.fit_lists(train, progress)
        };
        let (voters, utilities) = fit_voters(settings.voters, lists, fit, RecursiveNetwork::judge)?;
        Ok((Arc::new(Self(voters)), utilities))
    }

    fn save(&self, container: &mut Container) {
        self.0.iter().zip(0..).for_each(|(network, voter)| network.store(container, &prefix(voter)));
    }

    fn load(container: &Container, settings: &Settings) -> Loaded<Settings> {
        let restore = |voter| {
            RecursiveNetwork::restore(container, &prefix(voter), &settings.recursive, Shape::PREFERENCE)
        };
        Ok(Arc::new(Self((0..settings.voters).map(restore).collect::<Result<_, _>>()?)))
    }
}

impl Scorer for Networks {
    fn votes(&self, list: &CandidateList) -> Result<Vec<Vec<f64>>> {
        self.0.iter().map(|voter| voter.judge(list)).collect()
    }
}

/// The voters, and each list's utilities from the one that held it out, as in cross-validation.
fn fit_voters<V: Send + Sync>(
    count: usize,
    lists: &[CandidateList],
    fit: impl Fn(u64, &[&CandidateList]) -> Result<V> + Sync,
    utilities: impl Fn(&V, &CandidateList) -> Result<Vec<f64>> + Sync,
) -> Result<(Vec<V>, Vec<Vec<f64>>)> {
    let block = (lists.len() / (count * BLOCKS_FOR_EACH_VOTER)).max(1);
    let held_out_by = |index: usize| index / block % count;
    let train = |voter: usize| {
        let seen = (0..lists.len()).filter(|&index| held_out_by(index) != voter).map(|index| &lists[index]);
        fit(voter as u64, &Vec::from_iter(seen.filter(|list| list.is_informative())))
    };
    let voters: Vec<V> = parallel::try_map(0..count, train)?;
    let held_out = |(index, list)| utilities(&voters[held_out_by(index)], list);
    let held_out = parallel::try_map(lists.iter().enumerate(), held_out)?;
    Ok((voters, held_out))
}

fn prefix(voter: usize) -> String {
    format!("voter{voter}")
}
