use syn::Field;

/// Whether the field has `#[attribute(skip)]`.
pub fn is_skipped(field: &Field, attribute: &str) -> syn::Result<bool> {
    let mut skipped = false;
    for found in field.attrs.iter().filter(|found| found.path().is_ident(attribute)) {
        found.parse_nested_meta(|meta| {
            skipped = meta.path.is_ident("skip");
            if skipped {
                Ok(())
            } else {
                Err(meta.error(format!("expected `#[{attribute}(skip)]`")))
            }
        })?;
    }
    Ok(skipped)
}
