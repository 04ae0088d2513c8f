//! The command line of `sideline run`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgAction, Args};

#[derive(Args)]
pub struct Arguments {
    /// Run lines before this row, in place of where the frames turn. It can be given several times
    #[arg(long, value_name = "FILE:ROW")]
    pub at: Vec<String>,
    /// Where to show the console [default: the first of these that is possible]
    #[arg(long, value_name = "WHERE", conflicts_with = "json")]
    pub console: Option<Place>,
    /// Load the scripts in this folder, and reload them when they are saved
    #[arg(long, value_name = "DIR")]
    pub scripts: Option<PathBuf>,
    /// Keep the builds of lines in this folder
    #[arg(long, value_name = "DIR")]
    pub cache_dir: Option<PathBuf>,
    /// Keep the history, binds and watches in this folder
    #[arg(long, value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// Link without the toolchain's rust-lld, as is always done for Windows and macOS
    #[arg(long)]
    pub portable: bool,
    /// Start the game frozen, and serve the protocol on standard input and output
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub cargo: CargoOptions,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Place {
    /// In the game's own window
    Game,
    /// In a window of its own
    Window,
    /// As a prompt on this terminal
    Terminal,
    /// Nowhere. `sideline attach` and `sideline eval` reach it
    None,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "As for `cargo run`")]
pub struct CargoOptions {
    #[arg(short, long, value_name = "SPEC")]
    package: Option<String>,
    #[arg(long, value_name = "NAME")]
    bin: Option<String>,
    #[arg(long, value_name = "NAME")]
    example: Option<String>,
    #[arg(short = 'F', long)]
    features: Vec<String>,
    #[arg(long)]
    all_features: bool,
    #[arg(long)]
    no_default_features: bool,
    #[arg(short, long, conflicts_with = "profile")]
    release: bool,
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,
    #[arg(long, value_name = "DIR")]
    pub target_dir: Option<PathBuf>,
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
    #[arg(short, long, value_name = "N", allow_hyphen_values = true)]
    jobs: Option<String>,
    #[arg(long)]
    keep_going: bool,
    #[arg(long)]
    timings: bool,
    #[arg(long)]
    ignore_rust_version: bool,
    #[arg(long)]
    locked: bool,
    #[arg(long)]
    offline: bool,
    #[arg(long)]
    frozen: bool,
    #[arg(long, value_name = "FMT")]
    pub message_format: Option<String>,
    #[arg(long, value_name = "WHEN")]
    color: Option<String>,
    #[arg(short, long)]
    pub quiet: bool,
    #[arg(short, long, action = ArgAction::Count)]
    verbose: u8,
    #[arg(long, value_name = "KEY=VALUE|PATH")]
    pub config: Vec<String>,
    #[arg(short = 'Z', value_name = "FLAG")]
    unstable: Vec<String>,
    /// The game's arguments
    #[arg(trailing_var_arg = true, value_name = "ARGS")]
    pub for_game: Vec<OsString>,
}

impl CargoOptions {
    pub fn profile(&self) -> &str {
        self.profile.as_deref().unwrap_or(if self.release { "release" } else { "dev" })
    }

    pub fn is_offline(&self) -> bool {
        self.offline || self.frozen
    }

    /// Returns the options that every cargo command takes.
    pub fn general(&self) -> Vec<String> {
        let config = self.config.iter().map(|setting| format!("--config={setting}"));
        config.chain(self.unstable.iter().map(|flag| format!("-Z{flag}"))).collect()
    }

    /// Returns all the options, without the game's arguments.
    pub fn all(&self) -> Vec<OsString> {
        let texts = [
            ("--package", &self.package),
            ("--bin", &self.bin),
            ("--example", &self.example),
            ("--profile", &self.profile),
            ("--target", &self.target),
            ("--jobs", &self.jobs),
            ("--message-format", &self.message_format),
            ("--color", &self.color),
        ];
        let switches = [
            ("--all-features", self.all_features),
            ("--no-default-features", self.no_default_features),
            ("--release", self.release),
            ("--keep-going", self.keep_going),
            ("--timings", self.timings),
            ("--ignore-rust-version", self.ignore_rust_version),
            ("--locked", self.locked),
            ("--offline", self.offline),
            ("--frozen", self.frozen),
            ("--quiet", self.quiet),
        ];
        let mut words = self.general();
        words.extend(
            texts.iter().filter_map(|(option, it)| Some(format!("{option}={}", it.as_ref()?))),
        );
        words.extend(
            switches.iter().filter(|(_, is_on)| *is_on).map(|(option, _)| option.to_string()),
        );
        words.extend(self.features.iter().map(|features| format!("--features={features}")));
        words.extend((0..self.verbose).map(|_| "--verbose".into()));
        let paths = [("--target-dir", &self.target_dir), ("--manifest-path", &self.manifest_path)];
        let paths =
            paths.into_iter().filter_map(|(option, it)| Some([option.into(), it.clone()?.into()]));
        words.into_iter().map(OsString::from).chain(paths.flatten()).collect()
    }
}
