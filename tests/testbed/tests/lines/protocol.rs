use serde_json::json;

use crate::start;

#[test]
fn requests_take_effect_in_the_order_given() {
    let (_folder, mut game) = start();
    game.value("score *= 2;");
    for source in ["score += 3;", "score *= 2;", ":give 1"] {
        game.send("eval", json!({ "source": source }));
    }
    game.send("step", json!({ "frames": 5 }));
    assert_eq!(game.value("(score, self.frames)"), "(7, 5)");
}

#[test]
fn bad_messages_get_errors_and_the_game_goes_on() {
    let (_folder, mut game) = start();
    game.send_bytes(b"\r\n\xff{\n");
    assert_eq!(game.receive()["error"]["code"], -32700);
    game.send_bytes(
        "\u{feff}{\"jsonrpc\":\"2.0\",\"id\":\"x\",\"method\":\"eval\",\"params\":[\"1\"]}\r\n"
            .as_bytes(),
    );
    let response = game.receive();
    assert_eq!((&response["id"], &response["result"]["value"]), (&json!("x"), &json!("1")));
}

#[test]
fn a_batch_is_answered_at_once_and_a_notification_not_at_all() {
    let (_folder, mut game) = start();
    let batch = json!([
        { "jsonrpc": "2.0", "method": "eval", "params": { "source": "print!(\"early\")" } },
        { "jsonrpc": "2.0", "id": 1, "method": "nothing" },
        { "jsonrpc": "2.0", "id": 2, "method": "step", "params": { "frames": 1 } },
    ]);
    game.send_bytes(format!("{batch}\n").as_bytes());
    let responses = game.receive();
    assert_eq!(responses.as_array().unwrap().len(), 2);
    assert_eq!(responses[0]["error"]["code"], -32601);
    assert_eq!(responses[1]["result"]["output"], "early");
}
