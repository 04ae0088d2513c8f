// Parsed and then thrown away, so that only errors of syntax are reported.
#[cfg(any())]
fn __sideline_run() {
{{line}}
}
