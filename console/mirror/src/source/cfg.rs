//! Evaluates `cfg` and `cfg_attr`, so that only the code that rustc will see is edited.

use std::collections::BTreeSet;

use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, Ident, LitBool, LitStr, Meta, Token};

/// The options that are set, each as `rustc --print cfg` writes it.
#[derive(Debug, Default)]
pub struct Cfg(BTreeSet<String>);

impl Cfg {
    pub fn new(printed: &str) -> Self {
        Self(printed.lines().map(str::to_owned).collect())
    }

    /// Returns the attributes that apply, or `None` if a `cfg` removes what they are on.
    pub fn apply(&self, attributes: &[Attribute]) -> Option<Vec<Meta>> {
        let mut applied = Vec::new();
        let active = attributes.iter().filter(|attribute| !attribute.path().is_ident("doc"));
        active.into_iter().all(|it| self.add(&it.meta, &mut applied)).then_some(applied)
    }

    pub fn keeps(&self, attributes: &[Attribute]) -> bool {
        self.apply(attributes).is_some()
    }

    fn add(&self, meta: &Meta, applied: &mut Vec<Meta>) -> bool {
        let (is_cfg, is_conditional) =
            (meta.path().is_ident("cfg"), meta.path().is_ident("cfg_attr"));
        let (Meta::List(list), true) = (meta, is_cfg || is_conditional) else {
            applied.push(meta.clone());
            return true;
        };
        let parsed = list.parse_args_with(|input: ParseStream<'_>| {
            let holds = self.holds(input)?;
            input.parse::<Option<Token![,]>>()?;
            Ok((holds, Punctuated::<Meta, Token![,]>::parse_terminated(input)?))
        });
        match parsed {
            Ok((true, more)) => more.iter().all(|meta| self.add(meta, applied)),
            _ => is_conditional,
        }
    }

    fn holds(&self, input: ParseStream<'_>) -> syn::Result<bool> {
        if input.peek(LitBool) {
            return Ok(input.parse::<LitBool>()?.value);
        }
        let name = input.parse::<Ident>()?.to_string();
        if input.parse::<Option<Token![=]>>()?.is_some() {
            return Ok(self
                .0
                .contains(&format!("{name}=\"{}\"", input.parse::<LitStr>()?.value())));
        } else if !input.peek(syn::token::Paren) {
            return Ok(self.0.contains(&name));
        }
        let (inside, mut operands);
        syn::parenthesized!(inside in input);
        operands = Vec::new();
        while !inside.is_empty() {
            operands.push(self.holds(&inside)?);
            inside.parse::<Option<Token![,]>>()?;
        }
        Ok(match &*name {
            "any" => operands.contains(&true),
            "not" => !operands.contains(&true),
            _ => !operands.contains(&false),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conditions_are_evaluated_as_rustc_does() {
        let cfg = Cfg::new("unix\nfeature=\"a\"");
        for (attributes, applied) in [
            ("#[cfg(unix)] #[inline]", Some(1)),
            ("#[cfg(all(unix, feature = \"b\"))]", None),
            ("#[cfg(any(windows, not(feature = \"b\"),))]", Some(0)),
            ("#[cfg(any())]", None),
            ("#[cfg(false)]", None),
            ("#[cfg_attr(unix, derive(Debug), inline)]", Some(2)),
            ("#[cfg_attr(windows, derive(Debug))]", Some(0)),
            ("#[cfg_attr(feature = \"a\", cfg(test))]", None),
        ] {
            let item: syn::ItemFn = syn::parse_str(&format!("{attributes} fn f() {{}}")).unwrap();
            assert_eq!(cfg.apply(&item.attrs).map(|all| all.len()), applied, "{attributes}");
        }
    }
}
