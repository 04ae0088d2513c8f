use sideline_api::runtime::nearest;

/// Why an operation on the story failed. A failed operation has changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StoryError {
    /// The input was dropped, because the story is locked.
    #[error("the story is locked, so the input was dropped; unlock it, and send that again")]
    Locked,
    /// The input was dropped, because another is being handled.
    #[error("the story is handling another event, so the input was dropped; send it afterwards")]
    Busy,
    /// The viewpoint has no such action.
    #[error("`{action}` is not offered here; {}", choices(offered))]
    #[expect(missing_docs, reason = "the names say it all")]
    NotOffered { action: String, offered: Vec<String> },
    /// Any other reason, as a message.
    #[error("{0}")]
    Failed(String),
}

fn choices(offered: &[String]) -> String {
    const MOST_NAMED: usize = 20;
    match offered.len() {
        0 => "nothing is".into(),
        1..=MOST_NAMED => format!("take one of `{}`", offered.join("`, `")),
        count => format!(
            "take one of `{}` and {} more",
            offered[..MOST_NAMED].join("`, `"),
            count - MOST_NAMED
        ),
    }
}

impl From<String> for StoryError {
    fn from(reason: String) -> Self {
        Self::Failed(reason)
    }
}

impl From<&str> for StoryError {
    fn from(reason: &str) -> Self {
        Self::Failed(reason.into())
    }
}

/// Makes the error for an unknown name. It suggests a similar name, or gives `advice` if there is
/// none.
pub fn unknown<'a>(
    what: &str,
    wanted: &str,
    known: impl ExactSizeIterator<Item = &'a String>,
    advice: &str,
) -> StoryError {
    const MOST_COMPARED: usize = 10_000;
    let known = Some(known).filter(|known| known.len() <= MOST_COMPARED);
    match nearest(wanted, known.into_iter().flatten().map(String::as_str)) {
        Some(near) => format!("there is no {what} `{wanted}`; did you mean `{near}`?").into(),
        None => format!("there is no {what} `{wanted}`; {advice}").into(),
    }
}
