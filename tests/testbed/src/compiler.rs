//! The testbed's compiler in a process of its own. It prints its address and then each game that
//! it loses, and ends with its input.

use std::io;

fn main() -> io::Result<()> {
    let server = sideline::CompilerServer::start(|disconnection| println!("{disconnection}"))?;
    println!("{}", server.address().display());
    io::copy(&mut io::stdin(), &mut io::sink()).map(drop)
}
