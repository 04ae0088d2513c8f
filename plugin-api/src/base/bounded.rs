use std::fmt::{self, Write};

/// Formats at most `limit` bytes, and says so at the end if there was more.
///
/// Formatting is abandoned at the limit, so a huge value costs no more than a long one.
pub fn format_bounded(text: fmt::Arguments<'_>, limit: usize) -> String {
    let mut writer = Bounded { text: String::new(), limit, was_cut: false };
    // An error comes from reaching the limit, or from a `fmt` implementation that gave up. In both
    // cases the text written so far is shown.
    let _ = writer.write_fmt(text);
    if writer.was_cut {
        let _ = write!(writer.text, "… (cut at {limit} bytes)");
    }
    writer.text
}

struct Bounded {
    text: String,
    limit: usize,
    was_cut: bool,
}

impl Write for Bounded {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        if !self.was_cut {
            let fits = piece.floor_char_boundary(self.limit - self.text.len());
            self.text.push_str(&piece[..fits]);
            self.was_cut = fits < piece.len();
        }
        if self.was_cut { Err(fmt::Error) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cut_between_characters_and_says_so() {
        assert_eq!(format_bounded(format_args!("aöö"), 5), "aöö");
        assert_eq!(format_bounded(format_args!("aöö"), 4), "aö… (cut at 4 bytes)");
    }

    #[test]
    fn an_endless_value_ends() {
        let endless = fmt::from_fn(|f| f.debug_list().entries(0u64..1 << 20).finish());
        assert_eq!(format_bounded(format_args!("{endless:?}"), 5), "[0, 1… (cut at 5 bytes)");
    }
}
