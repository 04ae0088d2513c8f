//! Works out which flags cargo passes to rustc for the game.

use std::env;

use toml::Value;

use crate::cargo_config::{Config, ask_rustc, variable};

/// The `-C` and `-Z` options, in the order in which rustc gets them.
pub struct Flags(Vec<Flag>);

pub struct Flag {
    pub name: String,
    /// Empty if the option was given without a value.
    pub value: String,
    /// The file or environment variable that sets it.
    pub place: String,
}

/// Each argument with the file or environment variable that it comes from.
type Arguments = Vec<(String, String)>;

impl Flags {
    /// Reads the flags as cargo does: of its four sources, only the first that has any flags
    /// counts.
    pub fn read(config: &Config) -> Self {
        let encoded = env::var("CARGO_ENCODED_RUSTFLAGS").map(|text| {
            text.split('\x1f').map(|it| (it.into(), "CARGO_ENCODED_RUSTFLAGS".into())).collect()
        });
        let plain = env::var("RUSTFLAGS").map(|text| split(&text, "RUSTFLAGS"));
        let arguments = (encoded.or(plain).ok())
            .or_else(|| for_target(config).filter(|arguments| !arguments.is_empty()))
            .unwrap_or_else(|| merged(config, &["build", "rustflags"]));
        Self::parse(arguments)
    }

    /// Returns the last flag of that name, which is the one that takes effect.
    pub fn last(&self, name: &str) -> Option<&Flag> {
        self.0.iter().rfind(|flag| flag.name == name)
    }

    /// Returns where a target feature is turned on, unless a later flag turns it off again.
    pub fn place_of_feature(&self, feature: &str) -> Option<&str> {
        let lists = self.0.iter().filter(|flag| flag.name == "target-feature");
        let mut all = lists.flat_map(|flag| flag.value.split(',').map(move |it| (it, flag)));
        let (switch, flag) = all.rfind(|(switch, _)| switch.get(1..) == Some(feature))?;
        switch.starts_with('+').then_some(&flag.place)
    }

    fn parse(arguments: Arguments) -> Self {
        let (mut arguments, mut flags) = (arguments.into_iter(), Vec::new());
        while let Some((argument, place)) = arguments.next() {
            let option = ["-C", "-Z", "--codegen=", "--codegen"].into_iter();
            let setting = match option.filter_map(|it| argument.strip_prefix(it)).next() {
                Some("") => arguments.next().unwrap_or_default().0,
                Some(attached) => attached.to_owned(),
                None => continue,
            };
            let (name, value) = setting.split_once('=').unwrap_or((&setting, ""));
            flags.push(Flag { name: name.replace('_', "-"), value: value.into(), place });
        }
        Self(flags)
    }
}

/// Returns the flags of `[target.TRIPLE]`, and of each `[target.'cfg(…)']` that matches the target.
fn for_target(config: &Config) -> Option<Arguments> {
    let target = (config.target().filter(|target| target != "host-tuple"))
        .or_else(|| Some(ask_rustc(&["--print", "host-tuple"]).ok()?.trim().to_owned()))?;
    let keys = config.tables_for(&target).into_iter();
    Some(keys.flat_map(|key| merged(config, &["target", key, "rustflags"])).collect())
}

/// Merges a key's flags as cargo does. The lists in all files and in the environment variable are
/// concatenated, but a string replaces whatever has lower precedence.
fn merged(config: &Config, keys: &[&str]) -> Arguments {
    let mut arguments = Arguments::new();
    for (value, file) in config.all(keys).into_iter().rev() {
        let place = file.display().to_string();
        match value {
            Value::String(text) => arguments = split(text, &place),
            _ => {
                let words = value.as_array().into_iter().flatten().filter_map(Value::as_str);
                arguments.extend(words.map(|word| (word.into(), place.clone())));
            }
        }
    }
    arguments.extend(variable(keys).into_iter().flat_map(|(text, name)| split(&text, &name)));
    arguments
}

fn split(text: &str, place: &str) -> Arguments {
    text.split_whitespace().map(|word| (word.into(), place.into())).collect()
}
