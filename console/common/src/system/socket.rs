//! Connects two processes of one user, on one computer.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::os::socket as native;

/// Starts a loopback address. The port and the secret follow, with a colon between them.
const LOOPBACK: &str = "loopback:";

/// How long a client on the loopback interface may take to send the secret.
const PATIENCE: Duration = Duration::from_secs(2);

type Secret = u128;

#[derive(Clone, Copy, PartialEq)]
pub enum Transport {
    /// A Unix socket or a named pipe, which the system lets only this user open.
    Native,
    /// TCP on the loopback interface, for a process that sees another system, as under Wine. Any user
    /// can connect to that, so the address has a secret which the client must send first.
    Loopback,
}

pub enum Listener {
    Native(native::Listener),
    Loopback(TcpListener, Secret),
}

pub enum Stream {
    Native(native::Stream),
    Loopback(TcpStream),
}

impl Transport {
    pub fn of(address: &Path) -> Self {
        if parse_loopback(address).is_some() { Self::Loopback } else { Self::Native }
    }
}

impl Listener {
    /// Returns the listener and its address. `folder` must be new and belong to this run.
    pub fn bind(transport: Transport, folder: &Path) -> io::Result<(Self, PathBuf)> {
        if transport == Transport::Native {
            return native::Listener::bind(folder).map(|(it, address)| (Self::Native(it), address));
        }
        let (listener, mut random) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?, [0; _]);
        getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
        let (port, secret) = (listener.local_addr()?.port(), Secret::from_le_bytes(random));
        Ok((Self::Loopback(listener, secret), format!("{LOOPBACK}{port}:{secret:x}").into()))
    }

    pub fn accept(&self) -> io::Result<Stream> {
        match self {
            Self::Native(listener) => listener.accept().map(Stream::Native),
            Self::Loopback(listener, secret) => loop {
                let (stream, _) = listener.accept()?;
                if read_secret(&stream).is_ok_and(|sent| sent == *secret) {
                    return Ok(Stream::Loopback(stream));
                }
            },
        }
    }
}

impl Stream {
    /// Lets the reader come to an end, once the peer's process is gone. What has arrived can still be
    /// read. Wine 8 now and then leaves the socket of such a process open.
    pub fn abandon(&self) {
        if matches!(self, Self::Loopback(_)) {
            hang_up(self);
        }
    }
}

fn read_secret(mut stream: &TcpStream) -> io::Result<Secret> {
    let mut sent = [0; _];
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.read_exact(&mut sent)?;
    stream.set_read_timeout(None)?;
    Ok(Secret::from_le_bytes(sent))
}

fn parse_loopback(address: &Path) -> Option<(u16, Secret)> {
    let (port, secret) = address.to_str()?.strip_prefix(LOOPBACK)?.split_once(':')?;
    Some((port.parse().ok()?, Secret::from_str_radix(secret, 16).ok()?))
}

pub fn connect(address: &Path) -> io::Result<Stream> {
    let Some((port, secret)) = parse_loopback(address) else {
        return native::connect(address).map(Stream::Native);
    };
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
    stream.set_nodelay(true)?;
    stream.write_all(&secret.to_le_bytes())?;
    Ok(Stream::Loopback(stream))
}

/// Closes the connection, which also unblocks a thread that is reading from it.
pub fn hang_up(stream: &Stream) {
    match stream {
        Stream::Native(stream) => native::hang_up(stream),
        Stream::Loopback(stream) => _ = stream.shutdown(Shutdown::Both),
    }
}

/// Returns whether no other user can have put a listener at the address. A loopback address comes
/// from the process that holds its port.
pub fn is_own_address(address: &Path) -> io::Result<bool> {
    Ok(Transport::of(address) == Transport::Loopback || native::is_own_address(address)?)
}

impl Read for &Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Stream::Native(stream) => { stream }.read(buffer),
            Stream::Loopback(stream) => { stream }.read(buffer),
        }
    }
}

impl Write for &Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Stream::Native(stream) => { stream }.write(bytes),
            Stream::Loopback(stream) => { stream }.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::thread;

    fn listen(transport: Transport) -> (tempfile::TempDir, Listener, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let (listener, address) = Listener::bind(transport, folder.path()).unwrap();
        assert!(Transport::of(&address) == transport && is_own_address(&address).unwrap());
        (folder, listener, address)
    }

    #[test]
    fn hanging_up_ends_a_read_on_another_thread_and_then_the_peer_s() {
        for transport in [Transport::Native, Transport::Loopback] {
            let (_folder, listener, address) = listen(transport);
            let client = thread::spawn(move || io::read_to_string(&connect(&address).unwrap()));
            let server = listener.accept().unwrap();
            thread::scope(|threads| {
                let reader = threads.spawn(|| (&server).read(&mut [0]).unwrap_or(0));
                thread::sleep(Duration::from_millis(50));
                (&server).write_all(b"last words").unwrap();
                hang_up(&server);
                assert_eq!(reader.join().unwrap(), 0);
            });
            drop(server);
            assert_eq!(client.join().unwrap().unwrap(), "last words");
        }
    }

    #[test]
    fn a_client_without_the_secret_is_turned_away() {
        let (_folder, listener, address) = listen(Transport::Loopback);
        let (port, secret) = parse_loopback(&address).unwrap();
        let stranger = connect(format!("{LOOPBACK}{port}:{:x}", secret ^ 1).as_ref()).unwrap();
        (&connect(&address).unwrap()).write_all(b"own").unwrap();
        assert_eq!(io::read_to_string(&listener.accept().unwrap()).unwrap(), "own");
        assert_eq!((&stranger).read(&mut [0]).unwrap_or(0), 0);
    }
}
