//! What the tokeniser knows of English without a model.

use super::typography::APOSTROPHES;

/// Abbreviations that come before what they belong to, and so end no sentence.
const LEADING: &str = "Adm Capt Cmdr Col Dr Drs Eq Eqs Fig Figs Fr Ft Gen Gov Hon Lt Maj Messrs Mlle Mme Mr Mrs \
    Ms Mt Mx Nos Pres Prof Rep Reps Rev Sen Sens Sgt Supt Vol MR MRS DR approx ca cf e.g i.e p pp v viz vol vs";
/// Those that are also words, such as `No`, `Ill` and `Sat`, are left out.
const OTHER: &str = "Assn Ave Blvd Bros Co Corp Cos Dept Esq Inc Jr Ltd Rd Sr St Univ Jan Feb Apr Jun Jul Aug \
    Sep Sept Oct Nov Dec Tue Tues Thu Thurs Fri Ala Ariz Calif Colo Conn Fla Ga Kan Ky Md Mich Minn Neb Nev \
    Okla Tenn Va Vt Wis Wyo al dept eds esp etc ext ft ibid lb lbs oz";
/// These lose their full stop, as they are words too, or often come last. It ends no sentence before a number.
const NUMBERED: &str = "No no NO Nr Art Sec Sect Ch ch Chap chap Op op Tab Para para Ref ref Refs Ex Exp Pt Rm Apt \
    Suppl Tel tel b c d Mar Mon Wed Sat Sun";
/// Nor does that of these, before a small letter.
const CURTAILED: &str = "min mins hr hrs sec secs sq pt yr yrs mo wk tsp tbsp govt Govt avg est excl incl misc resp \
    sp spp var cit seq eg ie ed Ln Hwy Mfg Natl Intl";
/// With a capital, they are far more likely to open a sentence than to go on with a name.
const OPENERS: &str = "A After Also Although An And As At Because But For He Her His How However I If In It Its \
    My Now On Our She So Some That The Their Then There These They This Those We What When While Why Yet You";
/// Treebanks that split at hyphens still keep these with their stem.
const PREFIXES: &str = "a anti arch auto bi co contra counter cross de e eco ex extra hyper hypo inter intra \
    macro mega meta micro mid mini mis mono multi neo non over pan para peri poly post pre pro proto pseudo \
    quasi re semi sub super trans tri ultra un uni vice x";
const SUFFIXES: &str = "esque fold ish ism less most wise";
/// Words that begin with an apostrophe, which is no opening quote there.
const CLIPPED: &str = "s d m ll re ve em n til tis twas cause bout";
const CLITICS: [&str; 7] = ["n't", "'s", "'d", "'m", "'ll", "'re", "'ve"];
/// Each is two tokens, of which the first has three letters.
const FUSED: &str = "cannot gimme gonna gotta lemme wanna";

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn lists_in_any_case(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

/// `stem` lacks its last full stop, here and below.
pub(super) fn is_abbreviation(stem: &str) -> bool {
    let is_short = |part: &str| part.chars().count() <= 2 && part.chars().all(char::is_alphabetic);
    // Two parts of two letters are a web address, such as `vu.nl`.
    let is_dotted = stem.contains('.')
        && stem.split('.').all(is_short)
        && stem.split('.').any(|part| part.chars().count() == 1);
    is_dotted || is_leading_abbreviation(stem) || lists(OTHER, stem)
}

/// Whether it is an initial, a title or another abbreviation that cannot end a sentence.
pub(super) fn is_leading_abbreviation(stem: &str) -> bool {
    let is_initial = stem != "I" && stem.chars().count() == 1 && stem.chars().all(char::is_uppercase);
    is_initial || lists(LEADING, stem)
}

pub(super) fn takes_a_number(stem: &str) -> bool {
    lists(NUMBERED, stem)
}

pub(super) fn may_be_abbreviated(stem: &str) -> bool {
    lists(CURTAILED, stem)
}

pub(super) fn opens_sentences(token: &str) -> bool {
    lists(OPENERS, token)
}

pub(super) fn keeps_hyphen(before: &str, after: &str) -> bool {
    lists_in_any_case(PREFIXES, before) || lists_in_any_case(SUFFIXES, after)
}

/// Whether `letters` make a word with an apostrophe before them, as in `'em` and `'90s`.
pub(super) fn is_clipped(letters: &str) -> bool {
    let year = letters.strip_suffix('s').unwrap_or(letters);
    lists_in_any_case(CLIPPED, letters) || (year.len() == 2 && year.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Where the clitic at the end of `word` starts, if something is left before it.
pub(super) fn clitic_start(word: &str) -> Option<usize> {
    let start_of = |clitic: &str| {
        let mut letters = word.char_indices().rev();
        clitic.chars().rev().try_fold(0, |_, wanted| {
            let (offset, letter) = letters.next()?;
            let is_apostrophe = wanted == '\'' && APOSTROPHES.contains(&letter);
            (is_apostrophe || letter.eq_ignore_ascii_case(&wanted)).then_some(offset)
        })
    };
    let fused = || lists_in_any_case(FUSED, word).then_some(3);
    CLITICS.into_iter().find_map(start_of).or_else(fused).filter(|&start| start > 0)
}
