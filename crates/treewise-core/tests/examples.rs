//! Reading examples and word vectors.

use proptest::prelude::*;
use treewise_core::example::{Example, Item};
use treewise_core::format::{Columns, Dataset, OnMalformed, tree_to_json};
use treewise_testing::{cases, examples, tree};

fn show(item: &Item) -> String {
    match item {
        Item::Tree(tree) => tree.to_string(),
        Item::Vector(vector) => format!("{vector:?}").replace(['"', '(', ')'], ""),
        Item::Text(text) => text.clone(),
        Item::Graph(graph) => format!("graph of {}", graph.len()),
        _ => "-".into(),
    }
}

/// `label query id: view=item|item view=…`
fn summary(example: &Example) -> String {
    let fields = [&example.label, &example.query, &example.id].map(|field| field.as_deref().unwrap_or("-"));
    let views = example
        .views
        .iter()
        .map(|view| format!("{}={}", view.name, view.items.iter().map(show).collect::<Vec<_>>().join("|")));
    format!("{}: {}", fields.join(" "), views.collect::<Vec<_>>().join(" "))
}

pub(crate) fn read(text: &str) -> Vec<String> {
    examples(text).iter().map(summary).collect()
}

#[test]
fn svm_light_lines_have_trees_vectors_queries_and_ids() {
    assert_eq!(
        read(
            "# header\n\n+1 qid:7 |BT| (S (# #)(A|B (a))) |BT| |ET| 1:0.5 7:1 |BV| 2:1e1 |EV| # d1 note |BT|\n-1 3:1\n0.5 |BT| (A a) |ET|"
        ),
        [
            "+1 7 d1: tree=(S (# #) (A|B a))|- vector=[1, 0.5, 7, 1.0]|[2, 10.0]",
            "-1 - -: vector=[3, 1.0]",
            "0.5 - -: tree=(A a) vector="
        ]
    );
}

#[test]
fn kelp_lines_have_named_views_numbers_and_pairs() {
    assert_eq!(
        read(
            "NUM:date |BT:t| (A(LEX##a::n)) |ET| |BV:v| a::b:2 |EV| |BDV:d| 0,1.5 |EV| |BQ:q| (x) (y) |EQ|\n\
              score:0.5 qid:3 |BS:id| a 1 |ES|\n\
              yes |<| ignored |BT:t| (A a) |ET| |,| |BT:t| (B b) |ET| |BS:s| hi |ES| |>| |BV:v| x:1 |EV|"
        ),
        [
            "NUM:date - -: t=(A LEX##a::n) v=[a::b, 2.0] d=[2, 1.5] q=x y",
            "0.5 3 a 1: ",
            "yes - -: v=[x, 1.0] t=(A a)|(B b) s=-|hi"
        ]
    );
}

#[test]
fn one_of_several_kelp_classes_can_be_told_from_the_rest() {
    let mut columns = Columns::default();
    columns.label = Some("B".into());
    let read =
        Dataset::parse("A B |BT:t| (A a) |ET|\nA |BT:t| (A a) |ET|", "test", &columns, OnMalformed::Stop)
            .unwrap();
    assert_eq!(
        read.examples.iter().map(|example| example.label.as_deref().unwrap()).collect::<Vec<_>>(),
        ["B", "not B"]
    );
}

#[test]
fn every_way_of_saving_a_table_gives_the_same_examples() {
    let expected = ["0.5 - a: tree=(S (, ,) (N \"x))", "-1.25 - b: tree=(S (: ;))"];
    for table in [
        "id,label,tree\na,0.5,\"(S (, ,) (N \"\"x))\"\nb,-1.25,(S (: ;))\n",
        "ID\tLabel\ttree\na\t0.5\t(S (, ,) (N \"x))\n\t\t\nb\t-1.25\t(S (: ;))",
        "sep=;\nMy data;;\n\nId;Class;tree;\na;0,5;\"(S (, ,)\n  (N \"\"x))\";\nId;Class;tree;\nb;-1,25;\"(S (: ;))\";\n",
        "Exported|today\ntree | target | doc id\n(S (, ,) (N \"x)) | 0.5 | a\n(S (: ;)) | -1.25 | b",
        "{\"id\":\"a\",\"label\":0.5,\"tree\":\"(S (, ,) (N \\\"x))\"}\n\n{\"id\":\"b\",\"label\":-1.25,\"tree\":[\"S\",[\":\",\";\"]],\"note\":null}",
        "[\n {\"id\": \"a\", \"label\": \"0.5\",\n  \"tree\": [\"(S (, ,) (N \\\"x))\"]},\n \
         {\"id\": \"b\", \"label\": -1.25, \"tree\": {\"label\": \"S\", \"children\": [{\"label\": \":\", \"children\": [\";\"]}]}}\n]",
    ] {
        assert_eq!(read(table), expected, "{table}");
    }
}

#[test]
fn tables_may_lack_a_header_or_trees_and_text_may_be_in_brackets() {
    assert_eq!(
        read("yes\t(A a)\t(B b)\nno\t(C c)\t(D d)"),
        ["yes - -: tree=(A a)|(B b)", "no - -: tree=(C c)|(D d)"]
    );
    assert_eq!(read("label,text\nx,one\ny,(two\nz,three")[1], "y - -: text=(two");
    assert_eq!(read("tree\n(A a)\n"), ["- - -: tree=(A a)"]);
    assert_eq!(
        read("{\"v\":[0,2],\"w\":{\"a\":1},\"t\":[\"a\",\"b\"]}"),
        ["- - -: v=[2, 2.0] w=[a, 1.0] t=a b"]
    );
}

#[test]
fn odd_tables_are_not_misread() {
    for (text, last) in [
        ("label\ttree\ttext\nx\t(A a)\t\"Hi there\ny\t(B b)\tbye\"", "y - -: tree=(B b) text=bye\""),
        ("id,class,label,tree\n1,c,x,(A a)\n2,d,,(B b)", "- - 2: class=d tree=(B b)"),
        ("label\tbow\ttree\n1\t1:0.5 2:1\t(A a)\n0\t3:1\t(B b)", "0 - -: bow=3:1 tree=(B b)"),
        ("label,text,tree\nx,Thanks; (laughs),(A a)\ny,c,(B b)", "y - -: text=c tree=(B b)"),
        ("label,tree,meta\nx,(A a),{'a': 1}\ny,(B b),{'a': 2}", "y - -: tree=(B b) meta={'a': 2}"),
        ("// exported\n{\"tree\":\"(A a)\"}\n# note\n{\"y\":1,\"tree\":\"\"}", "1 - -: "),
        ("(A a),x\n(B b),y", "y - -: tree=(B b)"),
        ("\"label\"\t\"tree\"\n\"1\"\t5\t\"(A a)\"\n\"2\"\t6\t\"(B b)\"", "6 - -: column1=2 tree=(B b)"),
        ("label;tree\nNA;(A a)\n0,5;(B b)", "0.5 - -: tree=(B b)"),
        ("[\"(A a)\", \"(B b)\"]", "- - -: tree=(B b)"),
        ("[[\"A\", \"a\"], [\"B\", \"b\"]]", "- - -: tree=(B b)"),
        (r#"{"y":1} {"y":NaN,"text":"\"NaN\\","n":NaN}"#, "- - -: text=\"NaN\\"),
        ("{\"y\":1}\n{\"y\":\"\"}", "- - -: "),
        ("id\ty\ta\tb\tc\td\te\tf\tg\th\n1\t0\t\t\t\t\t1\t\t\t1\n2\t1\t\t\t\t\t\t\t\t1", "1 - 2: h=1"),
        ("(A a)\tx\n(B b)\ty", "y - -: tree=(B b)"),
        (",tree\n0,(A a)\n1,(B b)", "- - -: column1=1 tree=(B b)"),
        ("parse\n(A a)\n(B (, ,))", "- - -: parse=(B (, ,))"),
        ("1 qid:1 1:1 #docid = GX01 inc = 1\n0 qid:1 1:2 #docid = GX02 inc = 1", "0 1 GX02: vector=[1, 2.0]"),
        (
            "{\"tree\":[\"A\",[\"a\"]]}\n{\"tree\":[\"B\",\"b\"],\"spans\":[[0,1]],\"nodes\":2}",
            "- - -: tree=(B b) spans=[[0,1]] nodes=2",
        ),
    ] {
        assert_eq!(read(text)[1..], [last], "{text}");
    }
}

#[test]
fn json_of_another_shape_is_refused_with_the_remedy() {
    for (text, cause) in [
        (r#"{"label":{"0":1,"1":0},"tree":{"0":"(A a)","1":"(B b)"}}"#, "orient=\"records\""),
        (r#"{"0":{"label":1,"tree":"(A a)"}}"#, "orient=\"records\""),
        (r#"{"label":["x","y"],"tree":["(A a)","(B b)"]}"#, "orient=\"records\""),
        (r#"{"columns":["tree"],"data":[["(A a)"]]}"#, "orient=\"records\""),
        ("[S [NP a]]", "brackets are round"),
        ("{'label': 1}", "quotes are straight and double"),
        ("{\"label\": -Infinity}", "must be finite"),
        ("[{\"a\": 1},\n {\"a\": 2,}]", "test:2:10:"),
        (
            &format!("{}{}", "[\"A\",".repeat(200_001), "\"a\"".to_owned() + &"]".repeat(200_001)),
            "limit of 200000 levels",
        ),
    ] {
        let error =
            Dataset::parse(text, "test", &Columns::default(), OnMalformed::Stop).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let chained =
        Dataset::parse(&"{\"a\":\n".repeat(100_000), "test", &Columns::default(), OnMalformed::Skip);
    assert_eq!(chained.unwrap().skipped.len(), 100_000);
}

#[test]
fn kelp_has_sequences_semicolons_and_views_without_names() {
    for (line, expected) in [
        ("a |BSQ:s| (x) (y) |ESQ|", "s=x y"),
        ("a |BDV:d| 1;2 |EDV|", "d=[1, 1.0, 2, 2.0]"),
        ("a |BDV| 1,2 |EDV| |BDV| 3 |EDV|", "0=[1, 1.0, 2, 2.0] 1=[1, 3.0]"),
        ("a |BT| (A a) |ET| |BT| (B b) |ET|", "0=(A a) 1=(B b)"),
        ("a |BT| (A a) |ET| |BV| dog:1 |EV|", "0=(A a) 1=[dog, 1.0]"),
        ("a |BS:s| hi |ES| |BT| (A a) |ET|", "s=hi 1=(A a)"),
        ("a |<| |BT| (A a) |ET| |,| |BT| (B b) |ET| |>| |BV| x:1 |EV|", "pair0=[x, 1.0] 0=(A a)|(B b)"),
    ] {
        assert_eq!(read(&format!("{line}\n{line}"))[1], format!("a - -: {expected}"));
    }
}

#[test]
fn a_sparse_base_score_that_is_left_out_is_zero() {
    let mut columns = Columns::default();
    columns.base_score = Some("2".into());
    let read = Dataset::parse("1 1:1 2:3\n0 1:2", "test", &columns, OnMalformed::Stop).unwrap().examples;
    assert_eq!((read[0].base_score, read[1].base_score), (Some(3.0), Some(0.0)));
    assert_eq!(summary(&read[0]), "1 - -: vector=[1, 1.0]");
}

#[test]
fn json_holds_deep_trees_and_graphs() {
    let deep = tree(&format!("{}a{}", "(A ".repeat(20_000), ")".repeat(20_000)));
    assert!(examples(&tree_to_json(&deep))[0].views[0].items == [Item::Tree(deep)]);
    let graph = |children: &str| {
        format!(
            r#"{{"label":"x","nodes":[{{"id":1,"label":"B"}},{{"id":"r","label":"A","children":[{children}]}}]}}"#
        )
    };
    assert_eq!(read(&graph("1")), ["x - -: tree=(A B)"]);
    assert_eq!(read(&graph("1,1")), ["x - -: tree=graph of 2"]);
    assert_eq!(read(r#"{"label":"A","children":[{"features":[0.5]}]}"#), ["- - -: tree=graph of 2"]);
}

const CONLLU: &str = "# sent_id = s1\n# label = yes\n\
    1\tDogs\tdog\tNOUN\tNNS\t_\t2\tnsubj\t_\t_\n\
    2-3\tbarkloud\t_\t_\t_\t_\t_\t_\t_\t_\n\
    2\tbark\tbark\tVERB\tVBP\t_\t0\troot\t_\t_\n\
    3\tLoud\t_\tADV\t_\t_\t2\tadvmod\t_\t_\n";

#[test]
fn conllu_gives_three_trees() {
    assert_eq!(
        read(CONLLU),
        ["yes - s1: \
          grct=(SYNT##root (SYNT##nsubj (POS##NNS LEX##dog::n)) (POS##VBP LEX##bark::v) (SYNT##advmod (POS##ADV LEX##loud::a))) \
          lct=(LEX##bark::v (LEX##dog::n POS##NNS SYNT##nsubj) (LEX##loud::a POS##ADV SYNT##advmod) POS##VBP SYNT##root) \
          loct=(LEX##bark::v LEX##dog::n LEX##loud::a)"]
    );
}

#[test]
fn a_bad_example_is_located_and_can_be_skipped() {
    let (svm, kelp, json) = ("1 |BT| (A a) |ET|\n", "A |BT:t| (A a) |ET|\n", "{\"tree\":\"(A a)\"}\n");
    let (table, conllu) = ("label,tree\nx,(A a)\n", &format!("{CONLLU}\n"));
    for (good, bad, fault) in [
        (svm, "1 |BT| (A (B b) |ET|", "test:2:8: this \"(\" is never closed"),
        (svm, "1 |BT| (A a) (B b) |ET|", "several trees"),
        (svm, "1 |BT| (A a)", "test:2:13: expected |ET|"),
        (svm, "|BT| (A a) |ET|", "expected a label"),
        (svm, "1 |BT| (A a) |ET| 1:nan", "test:2:19: expected a feature"),
        (svm, "1 1:1 1:2", "twice"),
        (svm, "1 cost:2 1:1", "\"cost\" is no number"),
        (kelp, "A |BT:t| (A a)", "test:2:3: |BT:t| is never closed"),
        (kelp, "A |BT:t| (A a) |ET| stray", "test:2:21: this text is outside"),
        (kelp, "A B |BT:t| (A a) |ET|", "several classes"),
        (kelp, "A |<| |BT:t| (A a) |ET|", "pair is never closed"),
        (kelp, "A |BDV:d| 1,x |EDV|", "test:2:13: expected a finite number"),
        ("A |BDV:d| 1,0 |EDV|\n", "A |BDV:d| 1 |EDV|", "test:2:3: this vector has length 1"),
        (table, "y,(S (, ,))", "test:3:1: this row has 4 cells, not 2"),
        (table, "\"y\" z,(A a)", "test:3:1: a cell of this row opens a quote"),
        ("mood,parse\n", "x,NA\ny,(A a)\ny,(A a)", "test:2:3: this text is outside"),
        ("label,tree\n", "x,FAILED\ny,(A a)\ny,(A a)", "test:2:3: this text is outside"),
        (json, r#"{"label":"N","children":[{"label":"N","word":"dog"}]}"#, "unknown field `word`"),
        (table, "y,(S (N a)", "test:3:3: this \"(\" is never closed"),
        (table, "y,\"\n(A a)\n  (N x))\"", "test:5:8: this \")\" closes nothing"),
        (json, r#"{"tree":"(A a)\n\n)"}"#, "test:2:19: this \")\" closes nothing"),
        (json, "{\"tree\": }", "test:2:10: in this JSON"),
        (json, "{\"tree\":{\"children\":[]}}", "needs a \"label\""),
        (json, r#"{"nodes":[{"id":1,"label":"A","children":[1]}]}"#, "cycle"),
        (json, r#"{"nodes":[{"id":1,"label":"A","children":[2]}]}"#, "no node has the id 2"),
        (conllu, &CONLLU.replace("\t0\t", "\t3\t"), "test:8:1: the heads of this sentence form a cycle"),
        (conllu, &CONLLU.replace("\t0\t", "\t9\t"), "test:12:24: expected a head from 0 to 3"),
    ] {
        let text = format!("{good}{bad}\n{good}");
        let error =
            Dataset::parse(&text, "test", &Columns::default(), OnMalformed::Stop).unwrap_err().to_string();
        assert!(error.contains(fault), "{bad}: {error}");
        let rest = Dataset::parse(&text, "test", &Columns::default(), OnMalformed::Skip).unwrap();
        assert_eq!((rest.examples.len(), rest.skipped.len()), (2, 1), "{bad}");
    }
}

proptest! {
    #![proptest_config(cases(6000))]

    #[test]
    fn any_text_gives_examples_or_faults_that_point_into_it(
        text in r#"(1|é|A| |\n|\t|,|;|"|#|:|\(|\)|\(A a\)|\{|\}|\[|\]|"label":|"nodes":|"children":|\|(BT|ET|BV|EV|BT:t|BV:v|<|,|>)\||1\ta\t_\t_\t_\t_\t0\tr\t_\t_){0,16}"#
    ) {
        let Ok(read) = Dataset::parse(&text, "test", &Columns::default(), OnMalformed::Skip) else { return Ok(()) };
        for fault in read.skipped {
            prop_assert!(fault.place.line <= text.split('\n').count() && fault.excerpt.get(fault.span).is_some());
        }
    }
}

#[test]
fn text_in_a_list_of_trees_is_a_fault_and_no_root() {
    let read = |cell: &str| {
        Dataset::parse(&format!("{{\"pair\": {cell}}}"), "f", &Columns::default(), OnMalformed::Stop)
    };
    assert!(read(r#"["FAILED", "(S (N dog))"]"#).unwrap_err().to_string().contains("FAILED"));
    assert_eq!(read(r#"["LS", "(a)"]"#).unwrap().examples[0].view("pair").unwrap().len(), 1);
}

#[test]
fn a_fault_is_placed_in_its_own_cell_when_cells_begin_alike() {
    for word in ["b", "\"\""] {
        let text = format!("first,second\n\"(S\n(A a))\",\"(S\n(B {word})))\"\n");
        let error = Dataset::parse(&text, "f", &Columns::default(), OnMalformed::Stop).unwrap_err();
        assert!(error.to_string().starts_with("f:4:"), "{error}");
    }
}
