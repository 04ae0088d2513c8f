use std::io::{self, Write};

use sideline::{Output, Reply};

/// Prints the output to standard output.
pub fn print_output(output: &[Output]) -> io::Result<()> {
    // This leaves out colours unless it writes to a terminal.
    let mut stdout = anstream::stdout().lock();
    output.iter().try_for_each(|piece| stdout.write_all(piece.text.as_bytes()))?;
    stdout.flush()
}

/// Prints a reply. Its output and value go to standard output, and its errors to standard error.
pub fn print_reply(reply: &Reply) -> io::Result<()> {
    print_output(&reply.output)?;
    if reply.output.last().is_some_and(|last| !last.text.ends_with('\n')) {
        writeln!(io::stdout())?;
    }
    for diagnostic in &reply.diagnostics {
        writeln!(io::stderr(), "{}", diagnostic.rendered)?;
    }
    match (&reply.value, reply.unexplained()) {
        (Some(value), _) => writeln!(io::stdout(), "{value}"),
        (_, Some(message)) => writeln!(io::stderr(), "error: {message}"),
        _ => Ok(()),
    }
}
