//! Parses requests and formats responses, without doing any I/O.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::detail::{Detail, Standing};
use crate::types::reply::{Reply, Request};

/// The limit of one `step`, which is more than four hours of game time.
const MOST_FRAMES: u32 = 1_000_000;

const LARGEST_BATCH: usize = 1000;

pub enum Action {
    Console(Request),
    Step {
        frames: u32,
    },
    Poll {
        wants_history: bool,
    },
    Remember(String),
    /// The reading thread performs the interrupt, because the game's thread may be the one that
    /// hangs.
    Interrupt,
}

#[derive(Debug, PartialEq)]
pub struct Fault {
    code: i32,
    message: String,
}

impl Fault {
    pub fn invalid_request(detail: &str) -> Self {
        Self { code: -32600, message: format!("Invalid Request: {detail}") }
    }

    pub fn no_method(detail: &str) -> Self {
        Self { code: -32601, message: format!("Method not found: {detail}") }
    }

    pub fn busy(detail: &str) -> Self {
        Self { code: -32000, message: format!("Server error: {detail}") }
    }

    fn invalid_params(detail: impl std::fmt::Display) -> Self {
        Self { code: -32602, message: format!("Invalid params: {detail}") }
    }
}

/// The id to respond to, and whether the response should include `detail`.
pub struct Caller {
    pub id: Value,
    wants_detail: bool,
}

pub struct Call {
    /// `None` for a notification, which gets no response.
    pub caller: Option<Caller>,
    pub action: Result<Action, Fault>,
}

/// One line of input, which holds a call or a batch of calls.
pub struct Message {
    pub calls: Vec<Call>,
    pub is_batch: bool,
}

impl Message {
    pub fn parse(row: &[u8]) -> Self {
        match serde_json::from_slice(row.strip_prefix("\u{feff}".as_bytes()).unwrap_or(row)) {
            Err(error) => {
                Self::faulty(Fault { code: -32700, message: format!("Parse error: {error}") })
            }
            Ok(Value::Array(batch)) if batch.len() > LARGEST_BATCH => Self::faulty(
                Fault::invalid_request(&format!("a batch has at most {LARGEST_BATCH} calls")),
            ),
            Ok(Value::Array(batch)) if !batch.is_empty() => {
                Self { calls: batch.into_iter().map(parse_call).collect(), is_batch: true }
            }
            Ok(single) => Self { calls: vec![parse_call(single)], is_batch: false },
        }
    }

    pub fn interrupts(&self) -> bool {
        self.calls.iter().any(|call| matches!(call.action, Ok(Action::Interrupt)))
    }

    pub fn faulty(fault: Fault) -> Self {
        Self {
            calls: vec![Call { caller: Some(Caller::UNKNOWN), action: Err(fault) }],
            is_batch: false,
        }
    }
}

fn parse_call(call: Value) -> Call {
    let invalid = |id: Option<Value>, detail| Call {
        caller: Some(Caller { id: id.unwrap_or_default(), wants_detail: false }),
        action: Err(Fault::invalid_request(detail)),
    };
    let Value::Object(mut fields) = call else { return invalid(None, "expected an object") };
    let id = fields.remove("id");
    if matches!(id, Some(Value::Array(_) | Value::Object(_) | Value::Bool(_))) {
        return invalid(None, "`id` must be a number, a string or null");
    }
    if fields.get("jsonrpc").and_then(Value::as_str) != Some("2.0") {
        return invalid(id, "`jsonrpc` must be \"2.0\"");
    }
    let Some(Value::String(method)) = fields.remove("method") else {
        return invalid(id, "`method` must be a string");
    };
    // Many clients write `null` for no params.
    let params = fields.remove("params").filter(|params| !params.is_null()).unwrap_or(json!({}));
    if !params.is_object() && !params.is_array() {
        return invalid(id, "`params` must be an object or an array");
    }
    let caller = id.map(|id| Caller { id, wants_detail: params["detail"] == true });
    Call { caller, action: parse_action(&method, params) }
}

fn parse_action(method: &str, params: Value) -> Result<Action, Fault> {
    #[derive(Deserialize)]
    struct Text {
        source: String,
    }
    #[derive(Deserialize)]
    struct Cursor {
        source: String,
        cursor: usize,
    }
    #[derive(Deserialize)]
    struct Step {
        frames: u32,
    }
    #[derive(Deserialize)]
    struct Poll {
        #[serde(default)]
        history: Option<bool>,
    }
    fn read<T: DeserializeOwned>(params: Value) -> Result<T, Fault> {
        serde_json::from_value(params).map_err(Fault::invalid_params)
    }
    match method {
        "eval" => Ok(Action::Console(Request::Eval(read::<Text>(params)?.source))),
        "draft" => Ok(Action::Console(Request::Draft(read::<Text>(params)?.source))),
        "complete" => {
            let Cursor { source, cursor } = read(params)?;
            Ok(Action::Console(Request::Complete(source.chars().take(cursor).collect())))
        }
        "inspect" => Ok(Action::Console(Request::Inspect(read(params)?))),
        "reload" => Ok(Action::Console(Request::Reload)),
        "step" => match read::<Step>(params)?.frames {
            frames @ ..=MOST_FRAMES => Ok(Action::Step { frames }),
            _ => Err(Fault::invalid_params(format!("`frames` is at most {MOST_FRAMES}"))),
        },
        "poll" => Ok(Action::Poll { wants_history: read::<Poll>(params)?.history == Some(true) }),
        "interrupt" => Ok(Action::Interrupt),
        "remember" => Ok(Action::Remember(read::<Text>(params)?.source)),
        _ => Err(Fault::no_method(
            "there are `eval`, `draft`, `complete`, `reload`, `step`, `poll`, `remember` and `interrupt`",
        )),
    }
}

impl Caller {
    pub const UNKNOWN: Self = Self { id: Value::Null, wants_detail: false };

    pub fn result(self, reply: Reply, standing: Option<Standing>) -> Value {
        #[derive(Serialize)]
        struct Whole<'a> {
            #[serde(flatten)]
            reply: &'a Reply,
            #[serde(flatten)]
            standing: Option<Standing>,
        }
        let mut result = json!(Whole { reply: &reply, standing });
        if self.wants_detail {
            result["detail"] = json!(Detail::of(reply));
        }
        let mut response = json!({ "jsonrpc": "2.0", "id": self.id });
        response["result"] = result;
        response
    }

    pub fn error(self, Fault { code, message }: Fault) -> Value {
        json!({ "jsonrpc": "2.0", "id": self.id, "error": { "code": code, "message": message } })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn malformed_requests_get_the_standard_codes() {
        for (row, id, code) in [
            ("{", json!(null), -32700),
            ("[]", json!(null), -32600),
            ("7", json!(null), -32600),
            (r#"{"id":1,"method":"eval"}"#, json!(1), -32600),
            (r#"{"jsonrpc":"2.0","id":[],"method":"eval"}"#, json!(null), -32600),
            (r#"{"jsonrpc":"2.0","method":1}"#, json!(null), -32600),
            (r#"{"jsonrpc":"2.0","id":"a","method":"evil"}"#, json!("a"), -32601),
            (r#"{"jsonrpc":"2.0","id":1,"method":"poll","params":7}"#, json!(1), -32600),
            (r#"{"jsonrpc":"2.0","id":1,"method":"reload","params":"all"}"#, json!(1), -32600),
            (
                r#"{"jsonrpc":"2.0","id":1,"method":"poll","params":{"history":"yes"}}"#,
                json!(1),
                -32602,
            ),
            (r#"{"jsonrpc":"2.0","id":1,"method":"eval"}"#, json!(1), -32602),
            (
                r#"{"jsonrpc":"2.0","id":1,"method":"step","params":{"frames":-1}}"#,
                json!(1),
                -32602,
            ),
            (r#"{"jsonrpc":"2.0","id":1,"method":"step","params":[2000000]}"#, json!(1), -32602),
        ] {
            let call = Message::parse(row.as_bytes()).calls.remove(0);
            assert_eq!(
                (call.caller.map(|caller| caller.id), call.action.err().map(|fault| fault.code)),
                (Some(id), Some(code)),
                "{row}"
            );
        }
    }
}
