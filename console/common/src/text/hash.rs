//! A hash of texts that is the same with every toolchain.

/// FNV-1a. Carriage returns are skipped, because git may add them on Windows.
pub const fn fingerprint(mut files: &[&[u8]]) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325;
    while let [first, later @ ..] = files {
        let mut bytes = *first;
        while let [byte, rest @ ..] = bytes {
            if *byte != b'\r' {
                hash = (hash ^ *byte as u64).wrapping_mul(0x0100_0000_01b3);
            }
            bytes = rest;
        }
        files = later;
    }
    hash
}
