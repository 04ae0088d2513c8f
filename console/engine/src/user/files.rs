//! Versioned JSON files in the data folder. They are written on a thread of their own, and one that
//! cannot be read is never written over.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use sideline_api::runtime::output::{self, OutputKind};

const VERSION: u64 = 1;

type Job = (PathBuf, Box<dyn FnOnce() -> serde_json::Result<String> + Send>);

pub struct Files {
    folder: Option<PathBuf>,
    untouchable: Vec<&'static str>,
    writer: Option<(Sender<Job>, JoinHandle<()>)>,
}

impl Files {
    pub fn new(folder: Option<&Path>) -> Self {
        Self { folder: folder.map(Path::to_owned), untouchable: Vec::new(), writer: None }
    }

    /// The default if it is missing, or has had to be reported.
    pub fn read<T: DeserializeOwned + Default>(&mut self, name: &'static str) -> T {
        let Some(file) = self.folder.as_ref().map(|folder| folder.join(name)) else {
            return T::default();
        };
        let reason = match fs::read(&file).map(|bytes| parse(&bytes)) {
            Ok(Ok(Some(content))) => return content,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return T::default(),
            Err(error) => format!("it cannot be read ({error})"),
            Ok(Ok(None)) => "a newer Sideline wrote it".into(),
            Ok(Err(damage)) => match set_aside(&file) {
                Ok(aside) => {
                    warn(&format!(
                        "{} is damaged ({damage}), and has been moved to {}. Mend it, and move it back.",
                        file.display(),
                        aside.display()
                    ));
                    return T::default();
                }
                Err(error) => format!("it is damaged ({damage}) and cannot be moved ({error})"),
            },
        };
        warn(&format!(
            "{} is left as it is, and nothing is saved to it in this run: {reason}.",
            file.display()
        ));
        self.untouchable.push(name);
        T::default()
    }

    pub fn write<T: Serialize + Send + 'static>(&mut self, name: &str, content: T) {
        #[derive(Serialize)]
        struct Versioned<T> {
            version: u64,
            #[serde(flatten)]
            content: T,
        }
        let Some(folder) = self.folder.as_ref().filter(|_| !self.untouchable.contains(&name))
        else {
            return;
        };
        if self.writer.is_none() {
            let (sender, jobs) = mpsc::channel();
            let thread =
                thread::Builder::new().name("sideline-save".into()).spawn(move || work(&jobs));
            self.writer = thread.ok().map(|thread| (sender, thread));
        }
        let text = Box::new(move || {
            serde_json::to_string_pretty(&Versioned { version: VERSION, content })
        });
        let _ = self.writer.as_ref().map(|(sender, _)| sender.send((folder.join(name), text)));
    }
}

impl Drop for Files {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.writer.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}

/// `None` for a later version.
fn parse<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<Option<T>> {
    let mut fields: Map<String, Value> =
        serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))?;
    match fields.remove("version").and_then(|version| version.as_u64()) {
        Some(VERSION) => serde_json::from_value(fields.into()).map(Some),
        Some(later) if later > VERSION => Ok(None),
        _ => Err(serde::de::Error::missing_field("version")),
    }
}

fn set_aside(file: &Path) -> io::Result<PathBuf> {
    let mut names = (1..).map(|number| file.with_added_extension(format!("damaged-{number}")));
    let aside = names.find(|name| !name.exists()).unwrap_or_default();
    fs::rename(file, &aside).map(|()| aside)
}

fn work(jobs: &Receiver<Job>) {
    let mut has_warned = false;
    while let Ok(first) = jobs.recv() {
        // Of each file, only the latest.
        for (file, text) in BTreeMap::from_iter([first].into_iter().chain(jobs.try_iter())) {
            let written = text().map_err(io::Error::from).and_then(|text| replace(&file, &text));
            if let (Err(error), false) = (&written, has_warned) {
                warn(&format!(
                    "{} cannot be saved ({error}); make that folder writable.",
                    file.display()
                ));
            }
            has_warned = written.is_err();
        }
    }
}

fn replace(file: &Path, text: &str) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    crate::platform::create_private_folder(folder)?;
    let mut new = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(new, "{text}")?;
    new.as_file().sync_all()?;
    Ok(new.persist(file).map(drop)?)
}

fn warn(text: &str) {
    output::write_row(OutputKind::Warn, format_args!("{text}"));
}
