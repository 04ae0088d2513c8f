mod actors;
mod counters;

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::{thread, time::Duration};

use actors::{Actor, Pack, Wolf};

const START: u32 = 7;
static HEARD: AtomicU32 = AtomicU32::new(0);

fn double(n: u32) -> u32 {
    n * 2
}

fn call() -> u32 {
    1
}

fn listen() {
    #![allow(while_true)]
    while true {
        HEARD.store(call(), Relaxed);
        thread::sleep(Duration::from_millis(1));
    }
}

fn sum((a, b): (u32, u32), _: bool, mut c: u32) -> u32 {
    c += a;
    b + c
}

fn main() {
    let actors: Vec<Box<dyn Actor>> = vec![Box::new(Wolf), Box::new(Pack(3u8))];
    let handlers: (fn(u32) -> u32, fn((u32, u32), bool, u32) -> u32) = (double, sum);
    let bag = rules::Bag { slots: [0; rules::SLOTS], mood: rules::Mood::Angry };
    let (mut frames, mut coins, mut seen) = (0u32, START, Vec::new());
    thread::spawn(listen);
    loop {
        seen.clear();
        seen.extend(actors.iter().map(|actor| actor.speed() + actor.weight()));
        seen.extend([handlers.0(5), handlers.1((1, 2), true, 3)]);
        coins = rules::taxed(coins + 2);
        frames += 1;
        counters::count();
        thread::sleep(Duration::from_millis(1));
    }
}
