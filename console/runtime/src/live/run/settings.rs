//! The settings behind `:timeout` and `:unsafe`.

use std::time::Duration;

#[derive(Clone, Copy)]
pub struct LineSettings {
    pub timeout: Option<Duration>,
    pub allows_unsafe: bool,
}

impl Default for LineSettings {
    fn default() -> Self {
        Self { timeout: Some(Duration::from_secs(2)), allows_unsafe: false }
    }
}

impl LineSettings {
    pub fn timeout_command(&mut self, argument: &str) -> Result<String, String> {
        match argument {
            "" => {}
            "off" => self.timeout = None,
            time => {
                let cure = "write a time above zero, as in `:timeout 5` or `:timeout 250ms`, or `:timeout off`";
                self.timeout = Some(parse_time(time).ok_or(cure)?);
            }
        }
        Ok(match self.timeout {
            Some(timeout) => format!("A line is interrupted after {} s.", timeout.as_secs_f64()),
            None => {
                "A line is never interrupted for its time. An endless loop will freeze the game."
                    .into()
            }
        })
    }

    pub fn unsafe_command(&mut self, argument: &str) -> Result<String, String> {
        match argument {
            "" => {}
            "on" | "off" => self.allows_unsafe = argument == "on",
            _ => return Err("write `:unsafe on` or `:unsafe off`".into()),
        }
        let state = if self.allows_unsafe { "allowed" } else { "refused" };
        Ok(format!("`unsafe`, leaks and ending the process are {state}."))
    }
}

fn parse_time(text: &str) -> Option<Duration> {
    let (number, per_second) = match text.strip_suffix("ms") {
        Some(number) => (number, 1000.0),
        None => (text.strip_suffix('s').unwrap_or(text), 1.0),
    };
    let seconds = number.trim().parse::<f64>().ok()? / per_second;
    Duration::try_from_secs_f64(seconds).ok().filter(|time| !time.is_zero())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_seconds_unless_it_says_otherwise() {
        for text in ["0.25", "0.25s", "250ms", "250 ms"] {
            assert_eq!(parse_time(text), Some(Duration::from_millis(250)));
        }
        for text in ["0", "-1", "NaN", "inf", "1e99", "s", "soon"] {
            assert_eq!(parse_time(text), None);
        }
    }
}
