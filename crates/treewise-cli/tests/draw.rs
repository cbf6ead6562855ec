//! `draw` and `explain --draw`.

use crate::common::Folder;

#[test]
fn trees_are_chosen_cleaned_and_drawn_in_each_format() {
    let folder = Folder::new();
    folder.write("two.mrg", "(S a)\n( (S (NP-SBJ (NN <script>)) (NN %) (-NONE- *)))");
    assert!(folder.succeeds("draw two.mrg").out.starts_with("S\n│\na\n\n"));
    let second = folder.succeeds("draw two.mrg --tree 2 --clean").out;
    assert_eq!(
        second,
        "      S\n   ┌──┴───┐\n   NP     │\n   │      │\n   NN     NN\n   │      │\n<script>  %\n"
    );
    folder.succeeds("draw two.mrg -o two.SVG");
    let svg = folder.text("two.SVG");
    assert!(svg.matches("<svg").count() == 1 && svg.contains(">a<") && svg.contains(">&lt;script&gt;<"));
    let tikz = folder.succeeds("draw two.mrg --to tikz").out;
    assert!(tikz.matches(r"\begin{tikzpicture}").count() == 2 && tikz.contains(r"\%"));
}

#[test]
fn what_cannot_be_drawn_is_refused() {
    let folder = Folder::new();
    folder.write("deep.mrg", format!("(S a)\n{}a{}", "(S ".repeat(1000), ")".repeat(1000)));
    folder.write("empty.mrg", "");
    folder.fails("draw deep.mrg --to tikz", 1, "deep.mrg:2:1: this tree is too large to draw as TikZ");
    folder.fails("draw deep.mrg --tree 3", 2, "there is no tree 3: the input has 2");
    folder.fails("draw deep.mrg -o deep.png", 2, "cannot write a .png file");
    folder.fails("gram deep.mrg -o deep.npz", 2, "cannot write a .npz file");
    folder.fails("draw deep.mrg -o deep.mrg", 1, "would be overwritten");
    folder.fails("draw empty.mrg", 1, "no trees to draw");
}

#[test]
fn explanations_are_drawn() {
    let folder = Folder::new();
    folder.write("data.csv", "label,tree\nyes,(S (A x) (B y))\nno,(S (A z) (C y))\n");
    folder.succeeds("train data.csv --kernel sst -o sst.model");
    let marked = folder.succeeds("explain sst.model data.csv --example 1 --draw text").out;
    assert!(marked.starts_with("Example 1\nclass yes, score ") && marked.contains("[x]"), "{marked}");
    let fragments = folder.succeeds("explain sst.model --top 3 --draw svg").out;
    assert_eq!(fragments.matches("class yes, view tree: ").count(), 3);
    folder.succeeds("train data.csv --kernel pt -o pt.model");
    assert!(folder.succeeds("explain pt.model").err.contains("the fragments of pt cannot be listed"));
    folder.fails("explain pt.model data.csv --draw text", 1, "no fragments to draw");
}
