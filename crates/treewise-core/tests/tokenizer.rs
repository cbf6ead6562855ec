//! Words into tokens.

use proptest::prelude::*;
use treewise_core::format::Tokenizer;

fn tokens(tokenizer: &Tokenizer<'_>, text: &str) -> String {
    text.split(' ').flat_map(|word| tokenizer.split(word)).collect::<Vec<_>>().join(" ")
}

#[test]
fn splits_as_the_penn_treebank_does() {
    let tokenizer = Tokenizer::new(false, |_| false);
    for (text, expected) in [
        ("I can't, won't and shouldn't've.", "I ca n't , wo n't and should n't 've ."),
        ("DON’T cannot Gonna I´m", "DO N’T can not Gon na I ´m"),
        ("O'Neill's dogs' o'clock 'em '90s 's", "O'Neill 's dogs ' o'clock 'em '90s 's"),
        ("\"'No,' he said.\" “Why?” \"", "`` ` No , ' he said . '' “ Why ? ” \""),
        ("said:\"Go\" ``so''", "said : `` Go '' `` so ''"),
        ("(see [1]). f(x) -LRB-", "-LRB- see [ 1 ] -RRB- . f -LRB- x -RRB- -LRB-"),
        (
            "Mr. J. Doe, Ph.D., U.S.'s etc.) I. No. fell.",
            "Mr. J. Doe , Ph.D. , U.S. 's etc. -RRB- I . No . fell .",
        ),
        ("$1,200.50, US$3 5% €2 10:30 .5 1999. 3rd", "$ 1,200.50 , US$ 3 5 % € 2 10:30 .5 1999 . 3rd"),
        ("so--no—yes 1–2 well... etc... hm…?!", "so -- no — yes 1 – 2 well ... etc ... hm … ? !"),
        ("U.S.-based well-fed and/or AT&T C++ a,b", "U.S.-based well-fed and/or AT&T C++ a , b"),
        ("(https://example.org/a_(b)?c=1&d).", "-LRB- https://example.org/a_-LRB-b-RRB-?c=1&d -RRB- ."),
        ("<jo+x@example.org>, #tag @jo #1", "< jo+x@example.org > , #tag @jo # 1"),
        ("hi👍🏽👩‍👩‍👧! :-)", "hi 👍🏽 👩‍👩‍👧 ! :--RRB-"),
        ("«Привет», 你好，世界。 नमस्ते। cafe\u{301}.", "« Привет » , 你好 ， 世界 。 नमस्ते । cafe\u{301} ."),
        ("hy\u{ad}phen \u{200b}", "hy\u{ad}phen \u{200b}"),
        ("\u{200e}ﬁne\u{200b}, isn‘t May.²", "\u{200e}ﬁne\u{200b} , is n‘t May . ²"),
    ] {
        assert_eq!(tokens(&tokenizer, text), expected);
    }
}

#[test]
fn follows_the_treebank_of_the_model() {
    let tokenizer = Tokenizer::new(true, |token| ["know-how", "bls.", "no.", "no", "1."].contains(&token));
    for (text, expected) in [
        ("well-fed cat's-eye and/or U.S.-based", "well - fed cat's - eye and / or U.S. - based"),
        ("know-how's non-stop ten-fold rent-a-car 1/2", "know-how 's non-stop ten-fold rent - a - car 1/2"),
        ("jo-ann@example.org example.com/a-b", "jo-ann@example.org example.com/a-b"),
        (
            "-5 (−.5) x=-1/2 +3% 5%-6% 1-2 1e-5 --5",
            "-5 -LRB- −.5 -RRB- x = -1/2 +3 % 5 % - 6 % 1 - 2 1e-5 -- 5",
        ),
        ("bls. no. 1.", "bls. no . 1 ."),
    ] {
        assert_eq!(tokens(&tokenizer, text), expected);
    }
}

proptest! {
    #[test]
    fn loses_no_character(word in "(www\\.|n't|[anstUI19é語👍\u{fe0f}.,:/'’@#$&+_-]){1,12}", splits_hyphens: bool) {
        let tokens = Tokenizer::new(splits_hyphens, |_| false).split(&word);
        prop_assert!(tokens.iter().all(|token| !token.is_empty()));
        prop_assert_eq!(tokens.concat().replace('`', "'"), word);
    }
}

#[test]
fn brackets_clitics_and_hyphens_are_split_off() {
    let tokenizer = Tokenizer::new(true, |_| false);
    assert_eq!(tokenizer.split("(don't)."), ["-LRB-", "do", "n't", "-RRB-", "."]);
    assert_eq!(tokenizer.split("well-fed"), ["well", "-", "fed"]);
}
