//! Follows `mod` and `include!` from a crate's root, as rustc does.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Item, ItemMod, Lit, Meta, Token};

use super::cfg::Cfg;
use super::{FileId, SourceFile, last_name, normalised, row, start};

/// The names of a module and of those around it, from the crate's root on.
pub type ModulePath = Vec<String>;

/// The items that one file gives to one module.
pub struct Section {
    pub module: ModulePath,
    pub file: FileId,
    /// The items that no `cfg` removes, each with the attributes that apply to it.
    pub items: Vec<(Item, Vec<Meta>)>,
    pub rows: Range<usize>,
    /// The offset at which more items can be added.
    pub end: usize,
    /// False for a file that is read by `include!`.
    pub is_whole_module: bool,
}

/// The argument of a macro that reads a file, and that file's absolute path.
pub struct Included {
    pub file: FileId,
    pub argument: Range<usize>,
    pub path: PathBuf,
}

#[derive(Default)]
pub struct SourceTree {
    pub files: Vec<SourceFile>,
    /// The root's section comes first. A file that syn cannot parse has none.
    pub sections: Vec<Section>,
    /// Each `include!` that names its file by an absolute path, and so would miss the mirror.
    pub included: Vec<Included>,
}

/// Where the files of a module's children are looked for.
#[derive(Clone)]
struct Folders {
    /// For `mod name;`.
    children: PathBuf,
    /// For `#[path]`.
    paths: PathBuf,
}

struct Loader<'a> {
    tree: SourceTree,
    cfg: &'a Cfg,
    variable: &'a dyn Fn(&str) -> Option<String>,
    repeated: Vec<FileId>,
}

impl SourceTree {
    /// `variable` answers `env!`.
    pub fn load(root: &Path, cfg: &Cfg, variable: &dyn Fn(&str) -> Option<String>) -> Self {
        let mut loader = Loader { tree: Self::default(), cfg, variable, repeated: Vec::new() };
        loader.load_file(root, Vec::new(), None, true);
        let Loader { mut tree, repeated, .. } = loader;
        // One text cannot be edited for two modules.
        tree.sections.retain(|section| !repeated.contains(&section.file));
        tree
    }

    /// Returns the innermost module that has this row.
    pub fn module_at(&self, file: FileId, row: usize) -> Option<&ModulePath> {
        let around = self.sections.iter().filter(|it| it.file == file && it.rows.contains(&row));
        around.map(|section| &section.module).max_by_key(|module| module.len())
    }

    /// Returns each `include_str!` and `include_bytes!` of one of the crate's own files. They must
    /// get the original.
    pub fn quoted_sources(&self) -> Vec<Included> {
        let mut found = Vec::new();
        for (file, SourceFile { path, text }) in self.files.iter().enumerate() {
            let starts = ["include_str!(\"", "include_bytes!(\""].map(|it| text.match_indices(it));
            for start in starts.into_iter().flatten().map(|(at, it)| at + it.len()) {
                let name = text[start..].split('"').next().unwrap_or_default();
                let (path, argument) =
                    (normalised(&path.with_file_name(name)), start - 1..start + name.len() + 1);
                if self.files.iter().any(|source| source.path == path) {
                    found.push(Included { file, argument, path });
                }
            }
        }
        found
    }

    pub fn text(&self, file: FileId, node: &impl Spanned) -> &str {
        &self.files[file].text[node.span().byte_range()]
    }
}

impl Loader<'_> {
    /// `children` is the folder of the module's children, if that is not the file's own.
    fn load_file(
        &mut self,
        path: &Path,
        module: ModulePath,
        children: Option<PathBuf>,
        is_whole_module: bool,
    ) {
        let path = normalised(path);
        if let Some(known) = self.tree.files.iter().position(|file| file.path == path) {
            return self.repeated.push(known);
        }
        let Ok(text) = fs::read_to_string(&path) else { return };
        let (file, paths) = (self.tree.files.len(), path.with_file_name(""));
        let (parsed, end) = (syn::parse_str::<syn::File>(&without_preamble(&text)), text.len());
        self.tree.files.push(SourceFile { path, text });
        if let Some(parsed) = parsed.ok().filter(|parsed| self.cfg.keeps(&parsed.attrs)) {
            let folders = Folders { children: children.unwrap_or_else(|| paths.clone()), paths };
            let (items, rows) = (Vec::new(), 0..usize::MAX);
            let section = Section { module, file, items, rows, end, is_whole_module };
            self.add_section(section, parsed.items, &folders);
        }
    }

    fn add_section(&mut self, section: Section, items: Vec<Item>, folders: &Folders) {
        let (at, module, file) = (self.tree.sections.len(), section.module.clone(), section.file);
        self.tree.sections.push(section);
        let mut items = Vec::from_iter(items.into_iter().rev());
        while let Some(mut item) = items.pop() {
            let Some(applied) = self.cfg.apply(attributes(&item)) else { continue };
            match &mut item {
                Item::Mod(child) => {
                    let known = self.tree.sections.len();
                    self.add_module(child, &applied, (&module, file), folders);
                    // Its file may have a `#![cfg]` that removes it.
                    if self.tree.sections.len() == known {
                        continue;
                    }
                }
                Item::Macro(call) if last_name(&call.mac.path) == "include" => {
                    self.add_included(&call.mac, &module, file);
                }
                Item::Macro(call) if last_name(&call.mac.path) == "cfg_if" => {
                    let chosen = call.mac.parse_body_with(|it: syn::parse::ParseStream<'_>| {
                        chosen_branch(it, self.cfg)
                    });
                    items.extend(chosen.unwrap_or_default().into_iter().rev());
                    continue;
                }
                _ => {}
            }
            self.tree.sections[at].items.push((item, applied));
        }
    }

    fn add_module(
        &mut self,
        child: &mut ItemMod,
        applied: &[Meta],
        (parent, file): (&ModulePath, FileId),
        folders: &Folders,
    ) {
        let module = [parent, &[child.ident.to_string()][..]].concat();
        let path = applied.iter().find_map(|meta| match meta {
            Meta::NameValue(pair) if pair.path.is_ident("path") => self.text_of(&pair.value),
            _ => None,
        });
        let path = path.map(|path| folders.paths.join(path));
        let own = folders.children.join(child.ident.unraw().to_string());
        if let Some((braces, items)) = &mut child.content {
            let (folder, close) = (path.unwrap_or(own), braces.span.close());
            let (rows, end) = (row(braces.span.open())..row(close) + 1, start(close));
            let section =
                Section { module, file, items: Vec::new(), rows, end, is_whole_module: true };
            let folders = Folders { children: folder.clone(), paths: folder };
            self.add_section(section, std::mem::take(items), &folders);
        } else if path.is_none() && own.with_extension("rs").is_file() {
            self.load_file(&own.with_extension("rs"), module, Some(own), true);
        } else {
            self.load_file(&path.unwrap_or(own.join("mod.rs")), module, None, true);
        }
    }

    fn add_included(&mut self, call: &syn::Macro, module: &ModulePath, file: FileId) {
        let Ok(argument) = call.parse_body::<Expr>() else { return };
        let Some(written) = self.text_of(&argument).map(PathBuf::from) else { return };
        let (path, known) =
            (self.tree.files[file].path.with_file_name("").join(&written), self.tree.files.len());
        self.load_file(&path, module.clone(), None, false);
        if written.is_absolute() && self.tree.files.len() > known {
            let argument = argument.span().byte_range();
            self.tree.included.push(Included { file, argument, path: written });
        }
    }

    /// Evaluates a string literal, `env!` or `concat!`.
    fn text_of(&self, value: &Expr) -> Option<String> {
        match value {
            Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
            Expr::Macro(call) => {
                let parts = call.mac.parse_body_with(Punctuated::<_, Token![,]>::parse_terminated);
                let mut parts = parts.ok()?.into_iter().map(|part| self.text_of(&part));
                match &*last_name(&call.mac.path) {
                    "concat" => parts.collect(),
                    "env" => (self.variable)(&parts.next()??),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

/// Parses the body of a `cfg_if!`, and returns the items of the branch that applies.
fn chosen_branch(input: syn::parse::ParseStream<'_>, cfg: &Cfg) -> syn::Result<Vec<Item>> {
    let mut chosen = None;
    while !input.is_empty() {
        input.parse::<Option<Token![else]>>()?;
        input.parse::<Option<Token![if]>>()?;
        let (condition, branch) = (syn::Attribute::parse_outer(input)?, input.parse()?);
        let proc_macro2::TokenTree::Group(branch) = branch else { break };
        if chosen.is_none() && cfg.keeps(&condition) {
            chosen = Some(syn::parse2::<syn::File>(branch.stream())?.items);
        }
    }
    Ok(chosen.unwrap_or_default())
}

/// Blanks out a byte order mark and a shebang. Removing them would shift every offset.
pub fn without_preamble(text: &str) -> String {
    let rest = text.strip_prefix('\u{feff}').unwrap_or(text);
    let is_shebang = rest.strip_prefix("#!").is_some_and(|it| !it.trim_start().starts_with('['));
    let rest = if is_shebang { &rest[rest.find('\n').unwrap_or(rest.len())..] } else { rest };
    " ".repeat(text.len() - rest.len()) + rest
}

pub fn attributes(item: &Item) -> &[syn::Attribute] {
    match item {
        Item::Const(it) => &it.attrs,
        Item::Enum(it) => &it.attrs,
        Item::ExternCrate(it) => &it.attrs,
        Item::Fn(it) => &it.attrs,
        Item::ForeignMod(it) => &it.attrs,
        Item::Impl(it) => &it.attrs,
        Item::Macro(it) => &it.attrs,
        Item::Mod(it) => &it.attrs,
        Item::Static(it) => &it.attrs,
        Item::Struct(it) => &it.attrs,
        Item::Trait(it) => &it.attrs,
        Item::Type(it) => &it.attrs,
        Item::Union(it) => &it.attrs,
        Item::Use(it) => &it.attrs,
        _ => &[],
    }
}
