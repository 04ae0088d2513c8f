//! Tells whether an item of a crate has been compiled, as far as that is known afterwards.

use std::env::consts::{ARCH, FAMILY, OS};

use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Lit, Meta, Token};

/// An item counts unless one of its conditions is known to be false. `features` may be unknown.
pub fn is_compiled(attributes: &[Attribute], features: Option<&[String]>) -> bool {
    let conditions = attributes.iter().filter(|it| it.path().is_ident("cfg"));
    conditions.flat_map(Attribute::parse_args).all(|it| holds(&it, features) != Some(false))
}

fn holds(condition: &Meta, features: Option<&[String]>) -> Option<bool> {
    let name = condition.path().get_ident()?.to_string();
    match condition {
        Meta::Path(_) => match &*name {
            "doc" | "docsrs" | "miri" | "test" => Some(false),
            "unix" | "windows" => Some(name == FAMILY),
            _ => None,
        },
        Meta::NameValue(pair) => {
            let Expr::Lit(syn::ExprLit { lit: Lit::Str(value), .. }) = &pair.value else {
                return None;
            };
            match &*name {
                "feature" => Some(features?.contains(&value.value())),
                "target_arch" => Some(value.value() == ARCH),
                "target_family" => Some(value.value() == FAMILY),
                "target_os" => Some(value.value() == OS),
                _ => None,
            }
        }
        Meta::List(list) => {
            let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
            let parts = Vec::from_iter(parts.ok()?.iter().map(|it| holds(it, features)));
            let decisive = match &*name {
                "not" => return parts.first()?.map(|it| !it),
                other => other == "any",
            };
            let is_decided = parts.contains(&Some(decisive));
            (is_decided || !parts.contains(&None)).then_some(is_decided == decisive)
        }
    }
}
