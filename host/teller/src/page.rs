//! Formats a story update as text.

use sideline_story::{Attachment, Field, FieldKind, Group, Update};

pub fn of(update: &Update, template: &str) -> String {
    let rule = match template {
        "battle" => "!!",
        "shop" => "$$",
        _ => "==",
    };
    let mut rows = vec![String::new()];
    rows.extend(update.messages.iter().cloned());
    rows.push(format!("{rule} {} {rule}", update.title));
    for attachment in &update.attachments {
        if let Attachment::Data { value, .. } = attachment {
            rows.push(value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        }
    }
    rows.push(update.description.clone());
    for group in &update.groups {
        rows.extend((group.name != Group::DEFAULT).then(|| format!("{}:", group.name)));
        for action in &group.actions {
            rows.push(format!(
                "  {}  {} [{}]",
                action.hotkey.unwrap_or(' '),
                action.label,
                action.id
            ));
            let fields = update.form_of(&action.id).into_iter().flat_map(|form| &form.fields);
            rows.extend(fields.flat_map(choices).map(|choice| format!("       {choice}")));
        }
    }
    rows.join("\n") + "\n"
}

fn choices(Field { name, label, kind, .. }: &Field) -> Vec<String> {
    match kind {
        FieldKind::Choice(options) => {
            options.iter().map(|(value, label)| format!("{name}={value}  {label}")).collect()
        }
        FieldKind::Number(range) => {
            vec![format!("{name}={}…{}  {label}", range.start(), range.end())]
        }
        _ => vec![format!("{name}=TEXT  {label}")],
    }
}
