//! The game as a line sees it at one frame point.

use std::collections::BTreeMap;

use sideline_api::runtime::{may_borrow, short_type_name};
use sideline_common::messages::project::{FramePoint, Local, SCOPE_CRATE};

use super::name::{InTask, LentLocal};
use super::{GameInfo, Home, Name};

#[derive(Clone, Debug)]
pub struct PointInfo {
    /// What goes at the root of a line's crate, and in the module around the line.
    pub root: String,
    pub lifted: String,
    /// Its `FILE:ROW`, and the path of its module.
    pub place: String,
    pub module: Vec<String>,
    /// `self`, if the point is in a method.
    pub receiver: Option<LentLocal>,
    /// The names that are in scope in the game but not for lines, each with the reason.
    pub left_out: BTreeMap<String, String>,
}

impl GameInfo {
    /// `spell` returns a local's type as a line can write it, if it can.
    pub fn at_point(
        &self,
        point: FramePoint,
        locals: &[Local],
        spell: impl Fn(&Local) -> Option<String>,
    ) -> Self {
        let project = self.project.clone().unwrap_or_default();
        let FramePoint {
            place,
            module,
            root,
            scope,
            lifted,
            macro_crates,
            declared,
            mut left_out,
            ..
        } = point;
        let (mut names, mut fields, mut receiver) = (Vec::new(), Vec::new(), None);
        for (number, local) in locals.iter().enumerate() {
            let Some(spelled) = spell(local) else {
                let kind = short_type_name(&local.type_name);
                left_out.insert(
                    local.name.clone(),
                    format!("its type, `{kind}`, has no name that a line could write"),
                );
                continue;
            };
            let lent =
                LentLocal { number, in_task: in_task(local), access: access(local), spelled };
            let name = |name: &str, type_name: &str, home| Name {
                name: name.trim_start_matches("r#").into(),
                summary: "",
                type_name: type_name.into(),
                size: local.size,
                is_mutable: local.is_mutable,
                home,
            };
            if local.name != "self" {
                names.push(name(&local.name, &local.type_name, Home::Local(lent)));
                continue;
            }
            let path = local.type_name.split('<').next().unwrap_or_default().replace("r#", "");
            let listed = project.fields.get(&path).into_iter().flatten();
            fields.extend(listed.map(|(field, kind)| name(field, kind, Home::Field)));
            receiver = Some(lent);
        }
        let of_console = self.names.iter().filter(|it| !declared.contains(&it.name)).cloned();
        for name in fields.into_iter().chain(of_console) {
            if names.iter().all(|known| known.name != name.name)
                && !left_out.contains_key(&name.name)
            {
                names.push(name);
            }
        }

        let macros =
            macro_crates.iter().map(|name| format!("#[macro_use] extern crate {name} as _;"));
        let point = PointInfo {
            root: macros.collect::<String>() + &format!("use ::{SCOPE_CRATE}::{root}::*;"),
            lifted: format!("use ::{SCOPE_CRATE}::{lifted}::*;"),
            place,
            module,
            receiver,
            left_out,
        };
        let glob = format!("::{SCOPE_CRATE}::{scope}::*");
        // macroquad's function of this name would never wake a task.
        let has_macroquad = project.crates.contains_key("macroquad");
        let own_wait = if has_macroquad { "use ::sideline_prelude::next_frame;\n" } else { "" };
        Self {
            identity: self.identity.with(format!("{glob} {point:?} {names:?}")),
            prelude: format!("use {glob};\n{own_wait}"),
            prelude_globs: vec![glob],
            point: Some(point),
            names,
            ..self.clone()
        }
    }
}

fn access(local: &Local) -> &'static str {
    match (local.is_mutable, local.is_static) {
        (false, _) => "Shared",
        (true, true) => "Owned",
        (true, false) => "Borrowing",
    }
}

fn in_task(Local { type_name, is_static, .. }: &Local) -> InTask {
    let referent = type_name.strip_prefix("&mut ").or(type_name.strip_prefix('&'));
    // Lifetimes in and after a signature are left for rustc to infer, which it would do freely.
    let has_signature = type_name.contains('(') && type_name.contains(['&', '\'']);
    if !may_borrow(type_name) || *is_static && !has_signature {
        InTask::Itself
    } else if referent.is_some_and(|referent| !may_borrow(referent)) {
        InTask::Reborrowed
    } else {
        InTask::Never
    }
}
