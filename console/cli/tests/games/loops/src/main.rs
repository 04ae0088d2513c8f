use std::any::Any;
use std::task::{Context, Poll, Waker};

struct Game {
    score: u32,
}

impl Game {
    fn nested(&mut self) -> Result<u32, Box<dyn std::error::Error>> {
        'levels: for level in 1u32.. {
            let mut time = 0;
            while time < 3 {
                time += 1; // nested
                if self.score > 1000 {
                    continue 'levels;
                }
                self.score += "1".parse::<u32>()? * level;
                if self.score == 500 {
                    return Ok(self.score);
                }
            }
        }
        Ok(0)
    }
}

async fn next_frame() {
    let mut is_due = false;
    std::future::poll_fn(|_| if std::mem::replace(&mut is_due, true) { Poll::Ready(()) } else { Poll::Pending }).await
}

async fn awaiting() {
    let mut score = 0u32;
    let mut step;
    loop {
        step = 1;
        score += step;
        next_frame().await; // awaiting
    }
}

fn borrowing() {
    let (mut left, right) = (vec![1u32], vec![2u32]);
    let (chosen, bonus) = (&right[0], 10u32);
    let scaled = move |n: u32| n * bonus;
    loop {
        left[0] += scaled(*chosen); // borrowing
    }
}

async fn scene(game: &mut Game) {
    let bonus = 1;
    let more = move |score: u32| score + bonus;
    loop {
        game.score = more(game.score); // scene
        next_frame().await;
    }
}

async fn load() {
    next_frame().await;
}

fn polling() {
    let (mut job, mut cx) = (None, Context::from_waker(Waker::noop()));
    loop {
        let _ = job.get_or_insert_with(|| Box::pin(load())).as_mut().poll(&mut cx); // polling
        job.take_if(|_| true);
    }
}

fn moving() {
    let mut text = String::new();
    loop {
        text = longer(text); // moving
        if text.len() > 9 {
            return println!("gave {text}");
        }
    }
}

fn holding() -> Option<()> {
    let (mut text, owner) = (String::new(), String::new());
    let borrower = &owner;
    loop {
        text = Some(longer(text))?; // holding
        let _ = borrower.len();
    }
}

struct Loud(&'static str);

impl Drop for Loud {
    fn drop(&mut self) {
        print!("{} ", self.0);
    }
}

impl Game {
    fn trying(&mut self) -> Result<u32, Box<dyn std::error::Error>> {
        let (mut older, _newer) = (Loud("older"), Loud("newer"));
        loop {
            older = self.pass(older)?; // trying
            self.score += u32::from(u8::try_from(self.score)? % 1) + 1;
            if self.score == 40 {
                let older = Loud("shadow");
                print!("{}{}", older.0, "no number".parse::<u8>()?);
            }
            if self.score == 30 {
                return self.pass(older).map(|_| 30);
            }
        }
    }

    fn pass(&self, loud: Loud) -> Result<Loud, Box<dyn std::error::Error>> {
        if self.score == 20 { Err("twenty".into()) } else { Ok(loud) }
    }
}

fn longer(text: String) -> String {
    text + "a"
}

fn cached<F: Fn() -> u64 + 'static>(slot: &mut Box<dyn Any>, make: F) -> u64 {
    if !slot.is::<F>() {
        *slot = Box::new(make);
    }
    slot.downcast_ref::<F>().map_or(0, |it| it())
}

fn answer(slot: &mut Box<dyn Any>) -> u64 {
    let (kept, other) = (1u8, 0u8);
    cached(slot, move || u64::from(kept) + u64::from(other))
}

struct Hero(u32);

impl Hero {
    async fn quest(mut self, (steps, _): (u32, u8), name: &str) -> Box<dyn std::fmt::Debug> {
        next_frame().await;
        self.0 += steps;
        Box::new((self.0, name.len()))
    }
}

fn storing() {
    let (mut slots, mut seen) = (Vec::new(), Vec::new());
    loop {
        seen.push(format!("{:?}", store::poll(&mut slots, Hero(1).quest((2, 0), "Ash")))); // storing
        seen.push(format!("{:?}", store::poll(&mut slots, async { next_frame().await; 7 })));
    }
}

fn main() {
    match &*std::env::args().nth(1).unwrap() {
        "nested" => println!("gave {:?}", Game { score: 0 }.nested().map_err(|it| it.to_string())),
        "awaiting" => {
            let (mut game, mut cx) = (Box::pin(awaiting()), Context::from_waker(Waker::noop()));
            std::iter::repeat_with(|| game.as_mut().poll(&mut cx)).find(Poll::is_ready);
        }
        "scene" => {
            let (mut game, mut cx) = (Game { score: 0 }, Context::from_waker(Waker::noop()));
            let mut scene = Box::pin(scene(&mut game));
            std::iter::repeat_with(|| scene.as_mut().poll(&mut cx)).find(Poll::is_ready);
        }
        "borrowing" => borrowing(),
        "polling" => polling(),
        "storing" => storing(),
        "holding" => _ = holding(),
        "trying" => println!("gave {:?}", Game { score: 0 }.trying().ok()),
        "moving" => moving(),
        _ => _ = answer(&mut (Box::new(()) as _)),
    }
}
