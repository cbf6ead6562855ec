//! The public items of the library, which programs depend on.
//!
//! The lint `unreachable_pub` sees to it that whatever is `pub` can be reached, so the source tells it all.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use quote::ToTokens;
use syn::{Attribute, Fields, ImplItem, Item, TraitItem, Visibility};
use walkdir::WalkDir;

fn text(tokens: &impl ToTokens) -> String {
    let mut text = tokens.to_token_stream().to_string();
    for mark in ["::", "<", "(", "[", "&", "#"] {
        text = text.replace(&format!("{mark} "), mark);
    }
    for mark in [":", "<", ">", "(", ","] {
        text = text.replace(&format!(" {mark}"), mark);
    }
    text.replace(",)", ")").replace("(mut ", "(").replace(", mut ", ", ").replace("->(", "-> (")
}

fn is_shown(visibility: &Visibility, attributes: &[Attribute]) -> bool {
    matches!(visibility, Visibility::Public(_)) && !attributes.iter().any(|own| text(own) == "#[doc(hidden)]")
}

fn promises(attributes: &[Attribute]) -> String {
    let kept = attributes.iter().filter(|own| ["derive", "non_exhaustive"].contains(&&*text(own.path())));
    kept.map(|own| format!(" {}", text(own))).collect()
}

fn fields(fields: &Fields, is_variant: bool) -> Vec<String> {
    let shown = fields.iter().filter(|field| is_variant || is_shown(&field.vis, &field.attrs));
    shown
        .map(|field| format!("{}: {}", text(&field.ident), text(&field.ty)).trim_matches([':', ' ']).into())
        .collect()
}

/// A line for the item, and for each of its members.
fn lines(item: &Item, is_public: impl Fn(&str) -> bool, is_private: impl Fn(&str) -> bool) -> Vec<String> {
    let with = |name: String, head: String, members: Vec<String>| {
        members.iter().map(|member| format!("{name}: {member}")).chain([format!("{name}{head}")]).collect()
    };
    match item {
        Item::Fn(own) if is_shown(&own.vis, &own.attrs) => vec![text(&own.sig)],
        Item::Type(own) if is_shown(&own.vis, &own.attrs) => {
            vec![format!("{} = {}", own.ident, text(&own.ty))]
        }
        Item::Struct(own) if is_shown(&own.vis, &own.attrs) => with(
            own.ident.to_string(),
            text(&own.generics) + &promises(&own.attrs),
            fields(&own.fields, false),
        ),
        Item::Enum(own) if is_shown(&own.vis, &own.attrs) => {
            let variants = own.variants.iter().map(|variant| {
                format!("{}({})", variant.ident, fields(&variant.fields, true).join(", ")).replace("()", "")
            });
            with(own.ident.to_string(), promises(&own.attrs), variants.collect())
        }
        Item::Trait(own) if is_shown(&own.vis, &own.attrs) => {
            let members = own.items.iter().filter_map(|member| match member {
                TraitItem::Fn(own) => {
                    Some(text(&own.sig) + if own.default.is_some() { " { .. }" } else { ";" })
                }
                TraitItem::Type(own) => Some(format!("type {}: {}", own.ident, text(&own.bounds))),
                _ => None,
            });
            with(own.ident.to_string(), format!(" is a trait: {}", text(&own.supertraits)), members.collect())
        }
        Item::Impl(own) => {
            let name = text(&own.self_ty).split('<').next().unwrap().to_owned();
            let members = own.items.iter().filter_map(|member| match member {
                ImplItem::Fn(own) if is_shown(&own.vis, &own.attrs) => Some(text(&own.sig)),
                ImplItem::Const(own) if is_shown(&own.vis, &own.attrs) => {
                    Some(format!("const {}: {}", own.ident, text(&own.ty)))
                }
                _ => None,
            });
            let traits = own.trait_.iter().map(|(_, path, _)| text(path));
            let implemented = traits.filter(|name| !is_private(name)).map(|name| format!("impl {name}"));
            members
                .chain(implemented)
                .filter(|_| is_public(&name))
                .map(|own| format!("{name}: {own}"))
                .collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn the_public_items_are_the_pinned_ones() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut items = Vec::new();
    for file in WalkDir::new(&source).into_iter().map(Result::unwrap).filter(|own| own.file_type().is_file())
    {
        let top = Path::new(file.path().strip_prefix(&source).unwrap().iter().next().unwrap());
        if file.path().extension().is_some_and(|ending| ending == "rs") {
            let parsed = syn::parse_file(&fs::read_to_string(file.path()).unwrap()).unwrap();
            items.extend(parsed.items.into_iter().map(|item| (top.with_extension(""), item)));
        }
    }
    let declared = |is_wanted: bool| -> BTreeSet<(&Path, String)> {
        let types = items.iter().filter_map(|(module, item)| match item {
            Item::Struct(own) => Some((module, &own.ident, is_shown(&own.vis, &own.attrs))),
            Item::Enum(own) => Some((module, &own.ident, is_shown(&own.vis, &own.attrs))),
            Item::Trait(own) => Some((module, &own.ident, is_shown(&own.vis, &own.attrs))),
            _ => None,
        });
        types
            .filter(|own| own.2 == is_wanted)
            .map(|(module, name, _)| (&**module, name.to_string()))
            .collect()
    };
    let (public, private) = (declared(true), declared(false));
    let mut api = BTreeSet::new();
    for (module, item) in &items {
        let is_private = |name: &str| private.contains(&(module, name.to_owned()));
        // A name means the module's own type, if it has one.
        let is_public = |name: &str| {
            public.contains(&(module, name.to_owned()))
                || (!is_private(name) && public.iter().any(|(_, other)| other == name))
        };
        api.extend(
            lines(item, is_public, is_private).into_iter().map(|line| format!("{} {line}", module.display())),
        );
    }
    let found = Path::new(env!("CARGO_TARGET_TMPDIR")).join("api.txt");
    fs::write(&found, api.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
    assert!(
        api.iter().eq(include_str!("api.txt").lines()),
        "programs depend on tests/api.txt; if {} only adds to it, copy that over",
        found.display()
    );
}
