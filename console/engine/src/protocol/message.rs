//! Reads requests and writes responses. No I/O.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::reply::{Reply, Request};

/// More than four hours of game time.
const MOST_FRAMES: u32 = 1_000_000;

pub enum Action {
    Console(Request),
    Step { frames: u32 },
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

    fn invalid_params(detail: impl std::fmt::Display) -> Self {
        Self { code: -32602, message: format!("Invalid params: {detail}") }
    }
}

pub struct Call {
    /// `None` for a notification, which gets no response.
    pub id: Option<Value>,
    pub action: Result<Action, Fault>,
}

/// One row of input: a call, or a batch of them.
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
            Ok(Value::Array(batch)) if !batch.is_empty() => {
                Self { calls: batch.into_iter().map(parse_call).collect(), is_batch: true }
            }
            Ok(single) => Self { calls: vec![parse_call(single)], is_batch: false },
        }
    }

    pub fn faulty(fault: Fault) -> Self {
        Self { calls: vec![Call { id: Some(Value::Null), action: Err(fault) }], is_batch: false }
    }
}

fn parse_call(call: Value) -> Call {
    let invalid = |id: Option<Value>, detail| Call {
        id: Some(id.unwrap_or_default()),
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
    Call { id, action: parse_action(&method, fields.remove("params").unwrap_or(json!({}))) }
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
        "reload" => Ok(Action::Console(Request::Reload)),
        "step" => match read::<Step>(params)?.frames {
            frames @ ..=MOST_FRAMES => Ok(Action::Step { frames }),
            _ => Err(Fault::invalid_params(format!("`frames` is at most {MOST_FRAMES}"))),
        },
        _ => Err(Fault {
            code: -32601,
            message: "Method not found: there are `eval`, `draft`, `complete`, `reload` and `step`"
                .into(),
        }),
    }
}

pub fn response(id: Value, outcome: Result<Reply, Fault>) -> Value {
    match outcome {
        Ok(reply) => json!({ "jsonrpc": "2.0", "id": id, "result": reply }),
        Err(Fault { code, message }) => {
            json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })
        }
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
                (call.id, call.action.err().map(|fault| fault.code)),
                (Some(id), Some(code)),
                "{row}"
            );
        }
    }
}
