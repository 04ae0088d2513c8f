//! Clients of the socket that behave badly.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use sideline_harness::processes::wait_for;

use crate::user::{User, all_of, succeeds};

struct Client(BufReader<UnixStream>);

impl Client {
    fn new(user: &User) -> Self {
        let stream = UnixStream::connect(address(user)).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        Self(BufReader::new(stream))
    }

    fn send(&mut self, method: &str, params: Value) -> std::io::Result<()> {
        let row = format!(
            "{}\n",
            json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
        );
        self.0.get_mut().write_all(row.as_bytes())
    }

    fn receive(&mut self) -> Value {
        (&mut self.0).lines().next().unwrap().unwrap().parse().unwrap()
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params).unwrap();
        self.receive()
    }
}

fn address(user: &User) -> PathBuf {
    succeeds(&mut user.sideline(&["games"])).trim_end().rsplit('\t').next().unwrap().into()
}

#[test]
fn no_client_disturbs_the_game_or_another() {
    let user = User::with_starter(&[]);
    let _game = user.run();
    let (mut watcher, mut stalled) = (Client::new(&user), Client::new(&user));
    assert_eq!(watcher.call("eval", json!({ "source": ":watch score" }))["result"]["status"], "ok");
    user.eval(r#"score = 3; println!("to all");"#);
    let polled = &watcher.call("poll", json!({}))["result"];
    assert_eq!((&polled["output"], &polled["pins"][0]["value"]), (&json!("to all\n"), &json!("3")));
    assert_eq!(watcher.call("step", json!({ "frames": 1 }))["error"]["code"], -32601);

    // It never reads, so in the end it can no longer write.
    stalled.0.get_ref().set_write_timeout(Some(Duration::from_secs(2))).unwrap();
    let flood = json!({ "source": r#""x".repeat(9000)"# });
    assert!((0..100_000).any(|_| stalled.send("eval", flood.clone()).is_err()));
    Client::new(&user).send("eval", json!({ "source": "score += 1;" })).unwrap();
    Client::new(&user).0.get_mut().write_all(b"{\"jsonrpc\xff").unwrap();
    wait_for(|| (user.eval("score") == "4").then_some(()));

    let oversized = watcher.call("eval", json!({ "source": " ".repeat(9 << 20) }));
    assert!(oversized["error"]["message"].as_str().unwrap().contains("8 MiB"));
    assert!(all_of(&user.pipe(&["eval", "-"], &" ".repeat(9 << 20))).contains("1 MiB"));
    assert_eq!(watcher.call("eval", json!({ "source": "score" }))["result"]["value"], "4");

    let mut crowd: Vec<_> = (0..40).map(|_| Client::new(&user)).collect();
    assert_eq!(crowd[39].receive()["error"]["code"], -32000);
    drop(crowd);
    wait_for(|| user.sideline(&["eval", "1"]).output().unwrap().status.success().then_some(()));
}

#[test]
fn each_client_has_a_draft_of_its_own() {
    let user = User::with_starter(&[]);
    let _game = user.run();
    let mut clients = [Client::new(&user), Client::new(&user), Client::new(&user)];
    let drafts = ["score + 1", "score.count_ones()", "format!(\"{score}\")"];
    for (client, source) in clients.iter_mut().zip(drafts) {
        client.send("draft", json!({ "source": source })).unwrap();
    }
    for client in &mut clients {
        assert_eq!(client.receive()["result"]["status"], "ok");
    }
}

#[test]
fn the_socket_is_private_and_a_stale_one_is_swept() {
    let user = User::with_starter(&[]);
    let game = user.run();
    let stale = address(&user);
    let mode = |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&stale), mode(stale.parent().unwrap())), (0o600, 0o700));
    drop(game);
    assert!(stale.exists());
    let _game = user.run();
    assert!(!stale.exists() && user.eval("score") == "0");

    fs::set_permissions(user.home().join("s"), fs::Permissions::from_mode(0o777)).unwrap();
    assert!(all_of(&user.sideline(&["eval", "1"]).output().unwrap()).contains("only this user"));
}
