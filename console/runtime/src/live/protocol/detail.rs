//! The extra data, beyond a plain result, that a front end in another process needs.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sideline_api::runtime::output::Output;

use crate::types::completion::Completion;
use crate::types::diagnostic::{Diagnostic, Tone};
use crate::types::freshness::Freshness;
use crate::types::inspection::Listing;
use crate::types::pin::Pin;
use crate::types::playback::Playback;
use crate::types::reply::{Build, Reply, Status};

/// The state that the `poll` method adds to its result.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Standing {
    pub pins: Vec<Pin>,
    pub binds: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub history: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub playback: Option<Playback>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub freshness: Option<Freshness>,
    /// The assignment for each constant that has been tuned.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub constants: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Detail {
    microseconds: u64,
    output: Vec<Output>,
    /// One entry for each diagnostic.
    marks: Vec<Marks>,
    /// The byte range that each completion replaces.
    spans: Vec<Range<usize>>,
}

#[derive(Serialize, Deserialize)]
struct Marks {
    span: Range<usize>,
    mended: Option<String>,
    tones: Vec<(usize, Tone)>,
}

impl Detail {
    pub fn of(reply: Reply) -> Self {
        let marks = |Diagnostic { span, mended, tones, .. }| Marks { span, mended, tones };
        Self {
            microseconds: reply.elapsed.as_micros() as u64,
            output: reply.output,
            marks: reply.diagnostics.into_iter().map(marks).collect(),
            spans: reply.items.into_iter().flatten().map(|item| item.span).collect(),
        }
    }
}

/// Reconstructs a reply from a result that includes `detail`.
pub fn read_detailed(result: &Value) -> serde_json::Result<Reply> {
    #[derive(Deserialize)]
    struct Detailed {
        status: Status,
        value: Option<String>,
        message: Option<String>,
        diagnostics: Vec<Diagnostic>,
        build: Build,
        items: Option<Vec<Item>>,
        listing: Option<Box<Listing>>,
        detail: Detail,
    }
    #[derive(Deserialize)]
    struct Item {
        label: String,
        kind: String,
        detail: String,
        doc: String,
    }
    let Detailed { status, value, message, diagnostics, build, items, listing, detail } =
        Detailed::deserialize(result)?;
    let Detail { microseconds, output, marks, spans } = detail;
    let marked =
        |(plain, Marks { span, mended, tones })| Diagnostic { span, mended, tones, ..plain };
    let placed = |(Item { label, kind, detail, doc }, span)| {
        Completion::of(sideline_common::messages::reply::Completion {
            label,
            kind,
            detail,
            doc,
            span,
        })
    };
    Ok(Reply {
        status,
        value,
        output,
        message,
        diagnostics: diagnostics.into_iter().zip(marks).map(marked).collect(),
        build,
        items: items.map(|items| items.into_iter().zip(spans).map(placed).collect()),
        listing,
        elapsed: Duration::from_micros(microseconds),
    })
}
