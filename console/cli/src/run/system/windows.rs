//! Starts and watches the game's process on Windows.

#![expect(unsafe_code, reason = "std has none of these calls into the system")]

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::os::windows::io::{AsHandle, AsRawHandle, FromRawHandle};
use std::os::windows::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;
use std::{ptr, thread};

use sideline_common::system::Job;
use sideline_common::system::scratch::Scratch;
use windows_sys::Win32::Foundation::CompareObjectHandles;
use windows_sys::Win32::System::Console::{GetConsoleMode, SetConsoleMode};
use windows_sys::Win32::System::Pipes::{CreatePipe, PeekNamedPipe};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, GetExitCodeProcess, INFINITE, WaitForSingleObject,
};

/// A pipe cannot be waited for without reading from it, so it is looked at this often. It holds enough
/// that the game is not held up meanwhile.
const POLL: Duration = Duration::from_millis(10);
const PIPE_SIZE: u32 = 1 << 20;

/// Starts a child that is killed when the job is dropped or this process ends. What the child starts,
/// such as a browser, lives on.
pub fn spawn_tied(command: &mut Command) -> io::Result<(Child, Tie)> {
    let job = Job::new(false)?;
    Ok((command.spawn().inspect(|child| job.add(child))?, job))
}

pub type Tie = Job;

pub fn shield_from_ctrl_c(command: &mut Command) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

/// Returns a function that waits for the child's end.
pub fn watch(child: &Child) -> io::Result<impl FnOnce() -> Option<ExitStatus> + use<>> {
    let process = child.as_handle().try_clone_to_owned()?;
    Ok(move || {
        let (process, mut code) = (process.as_raw_handle(), 0);
        // SAFETY: the closure owns the handle.
        let is_known = unsafe {
            WaitForSingleObject(process, INFINITE);
            GetExitCodeProcess(process, &mut code) != 0
        };
        is_known.then(|| ExitStatus::from_raw(code))
    })
}

/// Windows has no signals. A fault shows in the exit code.
pub fn fatal_signal(_status: ExitStatus) -> Option<String> {
    None
}

/// Windows lets nobody delete a running executable, under any of its names, and cargo does that in
/// each build. But it may be renamed. So a copy is started under the executable's name, and then moved.
pub struct StandIn {
    executable: PathBuf,
    folder: Scratch,
}

impl StandIn {
    /// `parent` must be on the executable's drive.
    pub fn put(executable: &Path, parent: &Path) -> io::Result<Self> {
        let this = Self { executable: executable.into(), folder: Scratch::create(parent)? };
        let [original, copy] = this.files();
        fs::copy(executable, &copy)?;
        fs::rename(executable, original)?;
        fs::rename(copy, executable).map(|()| this)
    }

    /// Puts the original back, once the game has started.
    pub fn withdraw(&self) {
        let [original, copy] = self.files();
        if original.exists() {
            // If this fails, cargo names the file that it cannot replace.
            let _ = (fs::rename(&self.executable, copy), fs::rename(original, &self.executable));
        }
    }

    fn files(&self) -> [PathBuf; 2] {
        ["original.exe", "running.exe"].map(|name| self.folder.path().join(name))
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.withdraw();
    }
}

pub struct TerminalSettings(u32);

impl TerminalSettings {
    pub fn save() -> Option<Self> {
        let mut mode = 0;
        // SAFETY: it fails for a handle that is no console's.
        (unsafe { GetConsoleMode(io::stdin().as_raw_handle(), &mut mode) } != 0)
            .then_some(Self(mode))
    }

    pub fn restore(&self) {
        // SAFETY: as above.
        unsafe { SetConsoleMode(io::stdin().as_raw_handle(), self.0) };
    }
}

pub fn duplicate(stream: impl AsHandle) -> io::Result<File> {
    Ok(stream.as_handle().try_clone_to_owned()?.into())
}

/// A process has only one console, and `2>&1` gives it two handles to one object.
pub fn are_one(first: &File, second: &File) -> io::Result<bool> {
    // SAFETY: both handles are open.
    let is_same = unsafe { CompareObjectHandles(first.as_raw_handle(), second.as_raw_handle()) };
    Ok(is_same != 0 || first.is_terminal() && second.is_terminal())
}

/// Returns the two ends of a stream that stands in for `destination`. The game writes to the second.
pub fn stream_like(_destination: &File) -> io::Result<[File; 2]> {
    let [mut source, mut inlet] = [ptr::null_mut(); 2];
    // SAFETY: on success both handles are open, and nobody else owns them.
    unsafe {
        match CreatePipe(&mut source, &mut inlet, ptr::null(), PIPE_SIZE) {
            0 => Err(io::Error::last_os_error()),
            _ => Ok([source, inlet].map(|handle| File::from_raw_handle(handle))),
        }
    }
}

/// Reads from such a stream, and fails with `WouldBlock` if it is empty.
pub fn read_now(mut source: &File, buffer: &mut [u8]) -> io::Result<usize> {
    let (none, mut waiting) = (ptr::null_mut(), 0);
    // SAFETY: the handle is open, and the results that are not wanted may be null.
    match unsafe {
        PeekNamedPipe(source.as_raw_handle(), ptr::null_mut(), 0, none, &mut waiting, none)
    } {
        0 => Err(io::Error::last_os_error()),
        _ if waiting == 0 => Err(io::ErrorKind::WouldBlock.into()),
        _ => source.read(buffer),
    }
}

/// A console takes bytes in its own code page, and only std's streams convert them.
pub fn write(destination: &mut File, bytes: &[u8]) -> io::Result<()> {
    // Bytes that are not UTF-8 cannot be shown, which is no reason to close the game's stream.
    match destination.is_terminal() {
        true if io::stderr().is_terminal() => _ = anstream::stderr().write_all(bytes),
        true => _ = (anstream::stdout().write_all(bytes), io::stdout().flush()),
        false => destination.write_all(bytes)?,
    }
    Ok(())
}

pub fn await_content(_source: &File) {
    thread::sleep(POLL);
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;
    use std::{env, process};

    use super::*;

    const ROLE: &str = "SIDELINE_TEST_ROLE";

    /// Returns a command that runs [`play_a_role`] in another process.
    fn in_role(executable: &Path, role: &str) -> Command {
        let mut command = Command::new(executable);
        command.args(["--ignored", "--nocapture", "play_a_role"]).env(ROLE, role);
        command
    }

    #[test]
    #[ignore = "the other tests run it as their game and their command"]
    fn play_a_role() {
        let is_command = env::var(ROLE).unwrap_or_else(|_| process::exit(0)) == "command";
        let _game = is_command
            .then(|| spawn_tied(&mut in_role(&env::current_exe().unwrap(), "game")).unwrap());
        println!("\nstarted as {}", env::current_exe().unwrap().display());
        thread::sleep(Duration::from_secs(60));
        println!("outlived");
    }

    #[test]
    fn the_game_ends_when_the_command_is_killed() {
        let mut command = in_role(&env::current_exe().unwrap(), "command")
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut rows = BufReader::new(command.stdout.take().unwrap()).lines().map(Result::unwrap);
        assert_eq!(rows.by_ref().filter(|row| row.starts_with("started")).take(2).count(), 2);
        let ended = watch(&command).unwrap();
        command.kill().unwrap();
        assert_eq!(ended(), command.wait().ok());
        // The game has the pipe too, so the rows end only when it does.
        assert!(rows.all(|row| row != "outlived"));
    }

    #[test]
    fn cargo_can_replace_the_executable_of_a_running_game() {
        let folder = tempfile::tempdir().unwrap();
        let [built, executable] = ["built.exe", "game.exe"].map(|name| folder.path().join(name));
        fs::copy(env::current_exe().unwrap(), &built).unwrap();
        fs::hard_link(&built, &executable).unwrap();
        let stand_in = StandIn::put(&executable, &folder.path().join("running")).unwrap();
        let (mut game, _tie) =
            spawn_tied(in_role(&executable, "game").stdout(Stdio::piped())).unwrap();
        let mut rows = BufReader::new(game.stdout.take().unwrap()).lines().map(Result::unwrap);
        assert!(rows.find(|row| row.starts_with("started")).unwrap().ends_with("game.exe"));
        assert!(fs::remove_file(&executable).is_err());
        stand_in.withdraw();
        [built, executable].iter().for_each(|file| fs::remove_file(file).unwrap());
        assert!(game.try_wait().unwrap().is_none());
        game.kill().unwrap();
        game.wait().unwrap();
    }

    #[test]
    fn two_handles_to_one_file_are_one_stream() {
        let [log, other] = [(); 2].map(|()| tempfile::tempfile().unwrap());
        assert!(
            are_one(&log, &duplicate(&log).unwrap()).unwrap() && !are_one(&log, &other).unwrap()
        );
    }

    #[test]
    fn an_empty_stream_does_not_block() {
        let [source, mut inlet] = stream_like(&duplicate(io::stderr()).unwrap()).unwrap();
        assert_eq!(read_now(&source, &mut [0; 8]).unwrap_err().kind(), io::ErrorKind::WouldBlock);
        inlet.write_all(b"frame").unwrap();
        drop(inlet);
        assert_eq!(read_now(&source, &mut [0; 8]).unwrap(), 5);
        assert_eq!(read_now(&source, &mut [0; 8]).unwrap_err().kind(), io::ErrorKind::BrokenPipe);
    }
}
