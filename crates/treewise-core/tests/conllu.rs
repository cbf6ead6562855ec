//! CoNLL-U: its words, its columns and its documents.

use treewise_core::format::{Columns, Dataset, OnMalformed};

use crate::dialects::{treebank, words};

/// Rows with `|` between their cells.
fn rows(text: &str) -> String {
    text.replace('|', "\t")
}

fn labels(text: &str, label: Option<&str>) -> Vec<String> {
    let mut columns = Columns::default();
    columns.label = label.map(Into::into);
    let examples = Dataset::parse(&rows(text), "f", &columns, OnMalformed::Stop).unwrap().examples;
    examples.into_iter().map(|example| example.label.unwrap_or("-".into())).collect()
}

#[test]
fn the_words_are_the_forms() {
    let text = rows("1|Owls|owl|NOUN|NNS|_|2|nsubj|_|_\n2|hooted|hoot|VERB|VBD|_|0|root|_|_\n");
    let placed = &treebank(&text).trees[0];
    assert_eq!(placed.cleaned().unwrap().to_string(), "(root (nsubj (NNS Owls)) (VBD hooted))");
    assert_eq!(placed.tag_tree().unwrap().unwrap().to_sentence(), "NNS VBD");
    assert_eq!(placed.tree.to_sentence(), "LEX##owl::n LEX##hoot::v");
}

#[test]
fn no_form_is_taken_for_annotation() {
    let forms = ["_", "#", "*", "*T*-1", "0", "25 000", "(", "0=x", "<p>"];
    let row = |(form, number)| format!("{number}\t{form}\t_\tX\tCODE\t_\t{}\tNP\t_\t_\n", number - 1);
    let text = rows("1-2|du|_|_|_|_|_|_|_|_\n") + &forms.into_iter().zip(1..).map(row).collect::<String>();
    assert_eq!(words(&(text + &rows("9.1|gone|_|_|_|_|_|_|_|_\n"))), [forms.join("|")]);
}

#[test]
fn crossing_arcs_keep_the_order_of_the_words() {
    let text = "1|News|_|N|_|_|2|nsubj|_|_\n2|came|_|V|_|_|0|root|_|_\n3|of|_|P|_|_|4|case|_|_\n4|it|_|N|_|_|1|nmod|_|_\n";
    let cleaned = treebank(&rows(text)).trees[0].cleaned().unwrap();
    assert_eq!(cleaned.to_string(), "(root (nsubj (N News)) (V came) (nmod (case (P of)) (N it)))");
}

#[test]
fn it_is_recognised_by_any_first_row() {
    for (text, expected) in [
        (
            "1|Owls|owl|NOUN|NNS|Number=Plur|2|nsubj|2:nsubj|Gloss=owl\n2|hoot|hoot|VERB|VBP|Tense=Pres|0|root|0:root|_",
            "Owls|hoot",
        ),
        ("1|(a)|(a)|X|LS|_|2|dep|_|_\n2|Stir|stir|VERB|VB|_|0|root|_|_", "(a)|Stir"),
    ] {
        assert_eq!(words(&rows(text)), [expected]);
    }
    assert_eq!(words(&rows("1|(S (N a))|_|_|_|_|0|_|_|_")), ["a"]);
}

#[test]
fn the_columns_are_as_the_file_names_them() {
    for text in [
        "# global.columns = ID FORM UPOS LEMMA XPOS FEATS HEAD DEPREL MISC MY:X\n1|Dogs|NOUN|dog|_|_|0|root|_|*",
        "# global.columns = DEPREL HEAD UPOS LEMMA FORM\n\nroot|0|NOUN|dog|Dogs",
    ] {
        assert_eq!(treebank(&rows(text)).trees[0].tree.to_string(), "(SYNT##root (POS##NOUN LEX##dog::n))");
        assert_eq!(words(&rows(text)), ["Dogs"]);
    }
    assert_eq!(words(&rows("# global.columns = FORM HEAD\n#|0\nb|1")), ["#|b"]);
    let headless =
        Dataset::parse("# global.columns = ID FORM\n1\ta", "f", &Columns::default(), OnMalformed::Stop);
    assert!(headless.unwrap_err().to_string().contains("needs the columns FORM and HEAD"));
}

#[test]
fn a_documents_label_holds_for_its_sentences() {
    let row = "1|a|a|X|_|_|0|root|_|_\n\n";
    for key in ["meta::genre", "genre"] {
        let text = format!(
            "# newdoc id = 1\n# {key} = news\n{row}{row}# newdoc\n# {key} = bio\n\n{row}{row}# newdoc\n{row}"
        );
        assert_eq!(labels(&text, Some(key)), ["news", "news", "bio", "bio", "-"]);
    }
    let of_sentences = format!("# newdoc\n# label = a\n{row}# label = b\n{row}{row}");
    assert_eq!(labels(&of_sentences, None), ["a", "b", "-"]);
}
