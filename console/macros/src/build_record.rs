//! Records in the game's binary what rustc will later need to compile code against that binary.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::UNIX_EPOCH;
use std::{env, fs};

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use sideline_build::artifacts;

use crate::invocation::Invocation;

/// Loaded code uses these crates, although they are seldom direct dependencies of the game. The
/// engine knows which builds of them it was compiled with.
const INDIRECT: [&str; 3] = ["serde", "sideline_api", "sideline_prelude"];

pub fn record(invocation: &Invocation, engine: &TokenStream) -> TokenStream {
    if !invocation.builds() {
        return quote!(&#engine::BuildRecord::UNRECORDED);
    }
    let rustc = env::current_exe().unwrap_or_default();
    let version =
        Command::new(&rustc).arg("-vV").output().map(|run| run.stdout).unwrap_or_default();
    let (rustc, version) = (rustc.to_string_lossy(), String::from_utf8_lossy(&version));

    let options = invocation.options.iter().map(|(option, value)| quote!((#option, #value)));
    let folders = Vec::from_iter(invocation.dependency_folders());
    let indirect = INDIRECT.iter().flat_map(|name| {
        let builds = folders.iter().flat_map(|folder| builds_in(folder, name));
        builds.map(|file| stamp(name, &[file], engine))
    });
    let folder_names = folders.iter().map(|folder| folder.to_string_lossy());
    let externs = invocation.externs();
    let stamps = externs.iter().map(|(name, files)| stamp(name, files, engine));
    let crates = externs.keys().map(|name| Ident::new_raw(name, Span::call_site()));
    let direct: Vec<_> = externs.values().flatten().map(|file| metadata_of(file)).collect();
    let bundled = needs_bundle(&folders).then(|| artifacts::needed_by(&direct, &folders));
    let bundled = bundled.iter().flatten().map(|file| {
        let (name, path) = (file.file_name().unwrap_or_default(), file.to_string_lossy());
        let name = name.to_string_lossy();
        quote!((#name, ::core::include_bytes!(#path)))
    });

    quote! {{
        // rustc links a dependency only if the program names it, and a line may need any of them.
        #(#[allow(unused_imports)] use ::#crates as _;)*
        static RECORD: #engine::BuildRecord = #engine::BuildRecord {
            rustc: #rustc,
            rustc_version: #version,
            // Reading these also makes cargo build again when the project has been moved.
            package: ::core::option_env!("CARGO_PKG_NAME"),
            manifest_folder: ::core::option_env!("CARGO_MANIFEST_DIR"),
            cargo: ::core::option_env!("CARGO"),
            options: &[#(#options),*],
            dependency_folders: &[#(#folder_names),*],
            externs: &[#(#stamps),*],
            own_builds: #engine::OWN_BUILDS,
            indirect: &[#(#indirect),*],
            bundled: &[#(#bundled),*],
        };
        &RECORD
    }}
}

/// `cargo install` builds in a temporary folder of this name, and deletes it afterwards.
fn needs_bundle(folders: &[PathBuf]) -> bool {
    let is_temporary =
        |part: &str| part.strip_prefix("cargo-install").is_some_and(|rest| rest.len() == 6);
    let mut parts =
        folders.iter().flat_map(|folder| folder.iter()).filter_map(|part| part.to_str());
    cfg!(feature = "bundle") || parts.any(is_temporary)
}

fn builds_in(folder: &Path, name: &str) -> Vec<PathBuf> {
    let start = format!("lib{name}-");
    let is_wanted = |file: &str| file.starts_with(&start) && file.ends_with(".rlib");
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().to_str().is_some_and(is_wanted))
        .map(|entry| entry.path())
        .collect()
}

/// Returns a crate's metadata file. A line needs only the metadata, which is quicker to open alone.
fn metadata_of(file: &Path) -> PathBuf {
    let alone = file.with_extension("rmeta");
    let is_static = file.extension().is_some_and(|ending| ending == "rlib");
    if is_static && alone.exists() { alone } else { file.to_owned() }
}

fn stamp(name: &str, files: &[PathBuf], engine: &TokenStream) -> TokenStream {
    let mut files: Vec<_> = files.iter().map(|file| metadata_of(file)).collect();
    files.dedup();
    let files = files.iter().map(|file| {
        let content = fs::read(file).unwrap_or_default();
        let (size, checksum) = (content.len() as u64, artifacts::checksum(&content));
        let modified = fs::metadata(file).and_then(|facts| facts.modified()).unwrap_or(UNIX_EPOCH);
        let modified_nanos = modified.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let path = file.to_string_lossy();
        quote! {
            #engine::StampedFile {
                path: #path, size: #size, modified_nanos: #modified_nanos, checksum: #checksum,
            }
        }
    });
    quote!(#engine::StampedCrate { name: #name, files: &[#(#files),*] })
}
