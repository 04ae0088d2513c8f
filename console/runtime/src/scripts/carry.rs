//! Copies the fields of a script's instance to the instance of its new build.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use sideline_api::runtime::{Member, Supervisor, Visitor, decode, encode};

use super::round::Round;

/// Serialises the fields of `old` and restores them into `new`. A message is added to `resets` for
/// each field that starts from its default instead. An error means that the new build failed.
pub fn carry(
    (old, new): (&Rc<Member>, &Rc<Member>),
    supervisor: &Supervisor,
    saving: &mut Round,
    resets: &mut BTreeSet<String>,
) -> Result<(), String> {
    const NO_SERDE: &str =
        "its type lacks `Serialize` or `Deserialize`; derive them, or mark it `#[state(skip)]`";
    let mut saved = BTreeMap::new();
    // A panic in the old build's `Serialize` must not keep the fixed build from being swapped in.
    saving.call(|| {
        visit(old, supervisor, &mut |name, field| {
            let bytes = field.map(|field| {
                encode(field).map_err(|error| format!("it could not be saved: {error}"))
            });
            saved.insert(name, bytes.unwrap_or_else(|| Err(NO_SERDE.into())));
        })
    });
    visit(new, supervisor, &mut |name, field| {
        let restored = match (saved.remove(name), field) {
            (None, _) => Ok(()),
            (Some(Err(reason)), _) => Err(reason),
            (Some(Ok(_)), None) => Err(NO_SERDE.into()),
            (Some(Ok(bytes)), Some(field)) => decode(&bytes, &mut |from| field.read(from))
                .map_err(|error| format!("its value cannot be read as the new type ({error})")),
        };
        resets.extend(
            restored.map_err(|reason| format!("the field `{name}` is reset: {reason}")).err(),
        );
    })
}

fn visit(
    member: &Rc<Member>,
    supervisor: &Supervisor,
    visitor: &mut Visitor<'_>,
) -> Result<(), String> {
    let mut instance = member.instance.borrow_mut();
    supervisor.attempt(member, || instance.iter_mut().for_each(|state| state.visit_fields(visitor)))
}
