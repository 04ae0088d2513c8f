//! The testbed's compiler in a process of its own. It prints its address and then each game that
//! it loses, and ends with its input.

use std::io;

use sideline_common::system::Transport;

fn main() -> io::Result<()> {
    let is_for_wine = std::env::var_os("SIDELINE_TEST_WINE").is_some();
    let transport = if is_for_wine { Transport::Loopback } else { Transport::Native };
    let server = sideline::CompilerServer::start_over(transport, |disconnection| {
        println!("{disconnection}")
    })?;
    println!("{}", server.address().display());
    io::copy(&mut io::stdin(), &mut io::sink())?;
    server.forget_games();
    Ok(())
}
