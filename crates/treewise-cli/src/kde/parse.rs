//! `treewise kde parse`

use std::collections::HashMap;
use std::path::PathBuf;

use clap::{Arg, Args};
use treewise_core::format::{Sentence, Written, pairs_in_tree, read_plain_lines};
use treewise_core::tree::{Label, Tree};
use treewise_core::{Fault, Place, parallel};
use treewise_grammar::Unparsed;
use treewise_kde::{Model, Saved, Settings, StringModel};
use treewise_spans::SpanParser;

use super::data::other_trees;
use super::flags::{or_as_trained, with_pre_image};
use crate::encoder::OpeningFlags;
use crate::failure::{Outcome, note, refuse_if, warn};
use crate::grammar::{Analysis, ParseOutput, SentenceInput};
use crate::output_flags::write_json;
use crate::settings::Flags;

/// Predict each sentence's tree, or each line's string, with a model from `kde train`
#[derive(Args)]
#[command(after_help = "Example:\n  treewise kde parse kde.model sentences.txt -o parsed.mrg")]
#[command(args(pre_image_flags()), mut_arg("pre_image", or_as_trained))]
pub(crate) struct Parse {
    /// A model from `kde train`
    model: PathBuf,
    #[command(flatten)]
    input: SentenceInput,
    /// Choose the nearest of these trees, such as another parser's k best; each belongs to the sentence
    /// that has its words
    #[arg(long, num_args = 1.., value_name = "PATH", conflicts_with_all = ["pre_image", "k_best", "scores", "json"])]
    candidates: Vec<PathBuf>,
    #[command(flatten)]
    output: ParseOutput,
    #[command(flatten)]
    pre_image: Flags,
    #[command(flatten)]
    opening: OpeningFlags,
}

/// The other settings are fixed by training.
fn pre_image_flags() -> impl Iterator<Item = Arg> {
    let is_free = |flag: &Arg| ["pre_image", "k_best"].contains(&flag.get_id().as_str());
    Flags::<Settings>::all().into_iter().filter(is_free)
}

fn without_rna(sentences: Vec<(Sentence, Place)>) -> Outcome<Vec<(Sentence, Place)>> {
    let is_rna = sentences.iter().any(|(sentence, _)| sentence.strand().is_some());
    refuse_if(is_rna, "this model predicts trees; to fold RNA, train one on structures, with --grammar")
        .map(|()| sentences)
}

impl Parse {
    pub(super) fn run(self) -> Outcome {
        match self.opening.load(|opening, progress| Saved::load(&self.model, opening, progress))? {
            Saved::Trees(model) => self.predict_trees(*model),
            Saved::Strings(model) => self.predict_strings(&model),
            Saved::Spans(parser) => self.predict_spans(&parser),
        }
    }

    fn chooses_pre_image(&self) -> bool {
        self.pre_image.has("pre_image") || self.pre_image.has("k_best") || !self.candidates.is_empty()
    }

    fn predict_spans(&self, parser: &SpanParser) -> Outcome {
        let cause = "this model has an encoder, and takes no --pre-image, --k-best or --candidates; `treewise parse --model` lists its k best";
        refuse_if(self.chooses_pre_image(), cause)?;
        self.output.write(&without_rna(self.input.read_words()?)?, (None, true), |sentence| {
            let words = Vec::from_iter(sentence.words().iter().map(|word| word.as_str()));
            let best = parser.k_best(&words, 1).map_err(Some).and_then(|mut list| list.pop().ok_or(None));
            let best = best.map_err(Unparsed::without_grammar)?;
            Ok(vec![Analysis::new(Some(best.tree), best.score)])
        })
    }

    fn predict_trees(&self, mut model: Model) -> Outcome {
        let Settings { pre_image, k_best, .. } = with_pre_image(&self.pre_image, model.settings().clone())?;
        model.set_pre_image(pre_image, k_best)?;
        if model.settings().predicts_pairs {
            return self.predict_pairs(&model);
        }
        let sentences = without_rna(self.input.read(model.parser().grammar())?)?;
        if !self.candidates.is_empty() {
            return self.choose_candidates(&model, &sentences);
        }
        self.output.write(&sentences, (None, true), |sentence| {
            let prediction = model.parse(sentence)?;
            Ok(vec![Analysis::new(Some(prediction.tree), prediction.log_score)])
        })
    }

    fn predict_pairs(&self, model: &Model) -> Outcome {
        refuse_if(!self.candidates.is_empty(), "this model predicts base pairs, and takes no --candidates")?;
        self.output.write(&self.input.read_rna(model.parser().grammar())?, (None, true), |sentence| {
            let prediction = model.parse(sentence)?;
            Ok(vec![
                Analysis::new(None, prediction.log_score).folding(sentence, pairs_in_tree(&prediction.tree)),
            ])
        })
    }

    fn choose_candidates(&self, model: &Model, sentences: &[(Sentence, Place)]) -> Outcome {
        self.output.check_ending(Written::TREES)?;
        let mut by_words = HashMap::<Vec<Label>, Vec<Tree>>::new();
        for tree in other_trees(&self.input.reading, &self.candidates, model.settings())? {
            by_words.entry(tree.leaves().collect()).or_default().push(tree);
        }
        let choose = |(sentence, place): &(Sentence, Place)| match by_words.get(sentence.words()) {
            _ if sentence.words().is_empty() => Ok::<_, treewise_core::Error>((String::new(), None)),
            Some(candidates) => Ok((candidates[model.nearest(sentence, candidates)?.0].to_string(), None)),
            None => {
                let (tree, sequel) = match model.parse(sentence) {
                    Ok(parse) => (parse.tree, "so it was parsed".into()),
                    Err(unparsed) => {
                        let sequel = format!("and it has {unparsed}");
                        (unparsed.unless_refused(place)?.tree, sequel)
                    }
                };
                let cause = format!("no candidate has the words of this sentence, {sequel}");
                Ok((tree.to_string(), Some(Fault::at(place.clone(), cause))))
            }
        };
        let (chosen, faults): (Vec<_>, Vec<_>) = parallel::try_map(sentences, choose)?.into_iter().unzip();
        faults.iter().flatten().for_each(warn);
        self.output.output.write_lines(&chosen)
    }

    fn predict_strings(&self, model: &StringModel) -> Outcome {
        refuse_if(
            self.chooses_pre_image() || self.input.has_kind() || self.output.scores,
            "this model predicts strings, and takes no --pre-image, --k-best, --candidates, --input or --scores",
        )?;
        self.output.check_ending(Written::TEXT)?;
        let (inputs, notes) = read_plain_lines(&self.input.reading.files.inputs(&self.input.paths))?;
        notes.iter().for_each(note);
        let predict = |line: &String| if line.is_empty() { Ok(String::new()) } else { model.predict(line) };
        let predictions = parallel::try_map(&inputs, predict)?;
        if self.output.json {
            let json = serde_json::json!({ "predictions": predictions });
            return self.output.output.write(|out| write_json(&json, out));
        }
        self.output.output.write_lines(predictions.iter().map(|line| line.replace('\n', " ")))
    }
}
