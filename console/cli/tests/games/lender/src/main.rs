#![allow(unused)]

use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::time::Instant;

struct Game<W: Write> {
    score: u32,
    events: Vec<&'static str>,
    log: W,
}

impl<W: Write> Game<W> {
    fn play(&mut self, rounds: &mut u32, title: &str) {
        while self.score < 1000 {
            self.score += 1; // in play
            *rounds += 1;
            println!("round {rounds}");
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        panic!("the score is too high");
    }
}

fn draw(times: u32) -> u32 {
    times * 2
}

struct Noisy(&'static str);

impl Drop for Noisy {
    fn drop(&mut self) {
        println!("{} is dropped", self.0);
    }
}

fn main() {
    const LIVES: u8 = 3;
    struct Inner(u8);
    let inner = Inner(1);
    let (first, second) = (Noisy("first"), Noisy("second"));
    let text = String::from("one two");
    let words: Vec<&str> = text.split(' ').collect();
    let mut totals = vec![1, 2];
    let last = totals.last_mut().unwrap();
    *last += 1;
    let title = "menu";
    let twice = |n: u32| n * 2;
    let (ages, seen, began) = (HashMap::from([(1u8, 2u8)]), BTreeSet::from([4u8]), Instant::now());
    let shared = std::sync::Arc::new((std::sync::atomic::AtomicBool::new(true), std::sync::RwLock::new(1u8)));
    let failure = std::io::Error::other("lost");
    let cell = std::cell::RefCell::new(5);
    let guard = cell.borrow();
    let late: u32;
    let mut waited = 0;
    while waited < 3 {
        waited += words.len() as u32 / 2; // in the menu
    }
    if std::env::args().any(|it| it == "leave") {
        return;
    }
    let mut game = Game { score: 0, events: vec!["start"], log: std::io::stderr() };
    let mut rounds = 0;
    loop {
        game.play(&mut rounds, title);
    }
}
