//! The obvious way to run a line: a new rustc, and an ordinary cdylib.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, ensure};
use cargo_metadata::Message;
use tempfile::TempDir;

use crate::lines::NAMES;
use crate::subject::Graph;

pub struct PlainRustc {
    /// The toolchain's own, without the delay of rustup's proxy.
    program: PathBuf,
    arguments: Vec<OsString>,
    state_crate: &'static str,
    folder: TempDir,
}

impl PlainRustc {
    pub fn new(graph: Graph) -> anyhow::Result<Self> {
        let sysroot =
            String::from_utf8(Command::new("rustc").args(["--print", "sysroot"]).output()?.stdout)?;
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--package", env!("CARGO_PKG_NAME"), "--message-format=json"]);
        let built = cargo.current_dir(env!("CARGO_MANIFEST_DIR")).output()?;
        let mut arguments = Vec::new();
        for message in Message::parse_stream(&built.stdout[..]) {
            if let Message::CompilerArtifact(artifact) = message?
                && [graph.state_crate(), "sideline_prelude"].contains(&&*artifact.target.name)
                && let Some(metadata) =
                    artifact.filenames.iter().find(|file| file.extension() == Some("rmeta"))
            {
                arguments.push(
                    format!(
                        "--extern={}={}",
                        artifact.target.name,
                        metadata.with_extension("rlib")
                    )
                    .into(),
                );
                arguments.push(
                    format!("-Ldependency={}", metadata.parent().context("a file has a folder")?)
                        .into(),
                );
            }
        }
        let program = PathBuf::from(sysroot.trim()).join("bin/rustc");
        Ok(Self {
            program,
            arguments,
            state_crate: graph.state_crate(),
            folder: tempfile::tempdir()?,
        })
    }

    pub fn write(&self, line: &str) -> anyhow::Result<()> {
        let (state, names) = (self.state_crate, NAMES.map(|(name, _)| name).join(", "));
        let has_no_value = line.ends_with(';') || line.starts_with("for ");
        let body = if has_no_value {
            format!("{line} None")
        } else {
            format!("Some(format!(\"{{:?}}\", &({line})))")
        };
        let source = format!(
            "#![allow(unused)]
            use {state}::prelude::*;
            use sideline_prelude::*;
            #[unsafe(no_mangle)]
            pub fn run(game: &mut {state}::Game, resources: &mut Resources, draw: &mut DebugDraw) -> Option<String> {{
                let {state}::Game {{ {names}, .. }} = game;
                {body}
            }}"
        );
        Ok(fs::write(self.folder.path().join("line.rs"), source)?)
    }

    /// Compiles what was last written. `emit` is `link` or `metadata`.
    pub fn compile(&self, emit: &str) -> anyhow::Result<()> {
        let mut rustc = Command::new(&self.program);
        rustc
            .args(["line.rs", "--edition=2024", "--crate-type=cdylib", "--emit", emit])
            .args(&self.arguments);
        let ended = rustc.current_dir(&self.folder).output()?;
        ensure!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr));
        Ok(())
    }
}
