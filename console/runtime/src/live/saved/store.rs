//! Saves changes to a file that other games and the user's editor may change too.
//!
//! Each change is applied to the file's content at that moment, so everything that this game did
//! not change stays as the others left it. Saving happens on a thread of its own.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sideline_common::system::disk;

use super::files::{self, Fault};
use super::warn;

const RETRY_AFTER: Duration = Duration::from_secs(1);

pub trait Content: Clone + Default + PartialEq + Serialize + DeserializeOwned + Send {}

impl<T: Clone + Default + PartialEq + Serialize + DeserializeOwned + Send> Content for T {}

struct Change<T> {
    apply: Box<dyn Fn(&mut T) + Send>,
    on_saved: Box<dyn FnOnce() + Send>,
}

enum Order<T> {
    Change(Change<T>),
    /// Asks for a last attempt to save. The sender is dropped once that has been made.
    Flush(Sender<()>),
}

pub struct Store<T> {
    orders: Sender<Order<T>>,
}

impl<T: Content + 'static> Store<T> {
    /// Opens the store, and returns it with the file's content. If the file cannot be read, that is
    /// reported and the content is the default. If `file` is `None`, nothing is saved.
    pub fn open(file: Option<PathBuf>) -> (Self, T) {
        let (orders, received) = mpsc::channel();
        let Some(file) = file else { return (Self { orders }, T::default()) };
        let writer = Writer::<T>::open(file.clone());
        let content = writer.last_seen.clone();
        let thread = thread::Builder::new().name("sideline-save".into());
        if let Err(error) = thread.spawn(move || writer.run(&received)) {
            warn(&format!("Nothing is saved to {} in this run ({error}).", file.display()));
        }
        (Self { orders }, content)
    }

    /// Queues a change. `apply` is called again for each attempt to save.
    pub fn change(&self, apply: impl Fn(&mut T) + Send + 'static) {
        self.change_then(apply, || {});
    }

    /// Queues a change. `on_saved` is called once it is on the disk, and never if saving fails.
    pub fn change_then(
        &self,
        apply: impl Fn(&mut T) + Send + 'static,
        on_saved: impl FnOnce() + Send + 'static,
    ) {
        let change = Change { apply: Box::new(apply), on_saved: Box::new(on_saved) };
        let _ = self.orders.send(Order::Change(change));
    }
}

impl<T> Store<T> {
    /// Waits for a last attempt to save the pending changes. This is for when the game exits.
    pub fn flush(&self) {
        let (done, wait) = mpsc::channel();
        let _ = self.orders.send(Order::Flush(done));
        let _ = wait.recv();
    }
}

impl<T> Drop for Store<T> {
    fn drop(&mut self) {
        self.flush();
    }
}

struct Writer<T> {
    file: PathBuf,
    /// What the file held when it was last read or written.
    last_seen: T,
    unsaved: Vec<Change<T>>,
    /// The fault that was last reported to the user, until a save succeeds.
    reported: Option<String>,
}

impl<T: Content> Writer<T> {
    fn open(file: PathBuf) -> Self {
        let mut this = Self { file, last_seen: T::default(), unsaved: Vec::new(), reported: None };
        match files::read(&this.file) {
            Ok(content) => this.last_seen = content,
            Err(Fault::Damaged(damage)) => match this.set_aside(&damage) {
                Ok(notice) => warn(&notice),
                Err(_) => this.report(&Fault::Damaged(damage), "read"),
            },
            Err(fault) => this.report(&fault, "read"),
        }
        this
    }

    fn run(mut self, orders: &Receiver<Order<T>>) {
        disk::sweep(files::folder_of(&disk::real_path(&self.file)));
        loop {
            let patience = if self.unsaved.is_empty() { Duration::MAX } else { RETRY_AFTER };
            let first = match orders.recv_timeout(patience) {
                Err(RecvTimeoutError::Disconnected) => return,
                first => first.ok(),
            };
            let mut flush = None;
            for order in first.into_iter().chain(orders.try_iter()) {
                match order {
                    Order::Change(change) => self.unsaved.push(change),
                    Order::Flush(done) => flush = Some(done),
                }
            }
            match self.save(flush.is_some()) {
                Ok(()) if self.reported.take().is_some() && flush.is_none() => {
                    warn(&format!("{} has been saved now.", self.file.display()));
                }
                Ok(()) => {}
                Err(fault) if flush.is_some() => {
                    let file = self.file.display();
                    warn_at_exit(&format!("The last changes to {file} are not saved ({fault})."));
                    self.unsaved.clear();
                }
                Err(fault) => self.report(&fault, "saved"),
            }
        }
    }

    fn save(&mut self, is_last_attempt: bool) -> Result<(), Fault> {
        if self.unsaved.is_empty() {
            return Ok(());
        }
        let file = disk::real_path(&self.file);
        let _lock = files::lock(&file)?;
        let (on_disk, mut merged) = match files::read::<T>(&file) {
            // A damaged file is moved aside only at exit. Until then, someone may be in the middle
            // of editing it.
            Err(Fault::Damaged(damage)) if is_last_attempt => {
                warn_at_exit(&self.set_aside(&damage)?);
                (T::default(), self.last_seen.clone())
            }
            read => read.map(|content| (content.clone(), content))?,
        };
        self.unsaved.iter().for_each(|change| (change.apply)(&mut merged));
        if merged != on_disk {
            files::write(&file, &merged)?;
        }
        self.last_seen = merged;
        self.unsaved.drain(..).for_each(|change| (change.on_saved)());
        Ok(())
    }

    /// Moves a damaged file aside, and returns the message for the user.
    fn set_aside(&self, damage: &str) -> io::Result<String> {
        let aside = files::set_aside(&disk::real_path(&self.file))?;
        Ok(format!(
            "{} is damaged ({damage}), and has been moved to {}. Fix it, and move it back.",
            self.file.display(),
            aside.display()
        ))
    }

    fn report(&mut self, fault: &Fault, verb: &str) {
        let cure = match fault {
            Fault::Io(_) => "Check the disk's free space and the permissions",
            Fault::Damaged(_) => "Fix it",
            Fault::Newer => "Update Sideline, or move the file away",
        };
        // Faults are compared by kind, because an error's text may contain the random name of a
        // temporary file.
        let kind = match fault {
            Fault::Io(error) => error.kind().to_string(),
            _ => fault.to_string(),
        };
        if self.reported.as_ref() != Some(&kind) {
            warn(&format!(
                "{} cannot be {verb} ({fault}). {cure}; this run's changes are saved as soon as that is possible.",
                self.file.display()
            ));
            self.reported = Some(kind);
        }
    }
}

/// Writes to standard error, because nobody reads the console's output at exit.
fn warn_at_exit(text: &str) {
    let _ = writeln!(io::stderr(), "sideline: {text}");
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::super::formats::History;
    use super::*;

    fn open(file: &Path) -> Store<History> {
        Store::open(Some(file.into())).0
    }

    fn add(store: &Store<History>, line: impl ToString) -> Receiver<()> {
        let (line, (done, saved)) = (line.to_string(), mpsc::channel());
        store.change_then(move |history| _ = history.add(&line), move || _ = done.send(()));
        saved
    }

    fn lines_in(file: &Path) -> Vec<String> {
        files::read::<History>(file).ok().unwrap().lines
    }

    #[test]
    fn writers_that_race_lose_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let file = &folder.path().join("history.json");
        thread::scope(|scope| {
            for game in 0..4 {
                scope.spawn(move || {
                    let store = open(file);
                    (0..10).for_each(|line| add(&store, game * 10 + line).recv().unwrap());
                });
            }
        });
        assert_eq!(lines_in(file).len(), 40);
    }

    #[test]
    fn a_failed_write_is_tried_again_by_itself_and_on_exit() {
        for ends in [false, true] {
            let folder = tempfile::tempdir().unwrap();
            let (data, file) = (folder.path().join("data"), folder.path().join("data/a.json"));
            let mut writer = Writer::<History>::open(file.clone());
            let (done, saved) = mpsc::channel();
            writer.unsaved.push(Change {
                apply: Box::new(|history| _ = history.add("kept")),
                on_saved: Box::new(move || _ = done.send(())),
            });
            fs::write(&data, "in the folder's way").unwrap();
            assert!(writer.save(false).is_err());
            fs::remove_file(&data).unwrap();

            let (orders, received) = mpsc::channel();
            let store = Store { orders };
            thread::spawn(move || writer.run(&received));
            match ends {
                true => drop(store),
                false => saved.recv_timeout(Duration::from_secs(60)).unwrap(),
            }
            assert_eq!(lines_in(&file), ["kept"]);
        }
    }

    #[test]
    fn a_file_that_is_broken_during_the_run_is_never_written_over() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("a.json");
        let store = open(&file);
        add(&store, "first").recv().unwrap();
        fs::write(&file, "{ typo").unwrap();
        add(&store, "second");
        drop(store);
        assert_eq!(fs::read_to_string(folder.path().join("a.json.damaged-1")).unwrap(), "{ typo");
        assert_eq!(lines_in(&file), ["first", "second"]);

        let store = open(&file);
        fs::write(&file, r#"{"version":2}"#).unwrap();
        add(&store, "third");
        drop(store);
        assert_eq!(fs::read_to_string(&file).unwrap(), r#"{"version":2}"#);
    }

    #[test]
    #[cfg(unix)]
    fn a_link_stays_a_link_and_its_target_keeps_its_permissions() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (link, target) = (folder.path().join("a.json"), folder.path().join("dotfiles/b.json"));
        symlink("dotfiles/b.json", &link).unwrap();
        add(&open(&link), "while it dangles");
        fs::set_permissions(&target, fs::Permissions::from_mode(0o664)).unwrap();
        add(&open(&link), "later");
        assert_eq!(lines_in(&target), ["while it dangles", "later"]);
        assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o664);
        assert_eq!(fs::read_dir(folder.path().join("dotfiles")).unwrap().count(), 1);

        fs::write(&target, "{ typo").unwrap();
        add(&open(&link), "anew");
        assert!(link.is_symlink() && lines_in(&target) == ["anew"]);
    }

    #[test]
    fn a_killed_games_temporary_file_is_swept() {
        let folder = tempfile::tempdir().unwrap();
        let abandoned = disk::abandon_temporary_in(folder.path());
        drop(open(&folder.path().join("a.json")));
        assert!(!abandoned.exists());
    }
}
