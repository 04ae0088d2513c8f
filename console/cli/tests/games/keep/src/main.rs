#![forbid(unsafe_code)]
#![deny(warnings)]
#![allow(non_upper_case_globals)]

mod hiding;
#[path = "../odd/place.rs"]
mod odd;
#[cfg(any())]
mod missing;

mod open {
    pub const LIMIT: u32 = 2;
}

use std::io::Read;

use hiding::*;
use laws::*;
use open::*;

include!("parts/included.rs");
include!(concat!(env!("OUT_DIR"), "/made.rs"));

macro_rules! guards {
    ($($(#[$note:meta])* $vis:vis $name:ident { $($field:ident: $kind:ty),* })*) => {$(
        $(#[$note])*
        $vis struct $name { $($field: $kind),* }

        impl $name {
            fn strength(&self) -> u32 {
                0 $(+ self.$field)*
            }
        }
    )*};
}

guards!(#[derive(Debug)] Archer { arrows: u32, aim: u32 });

macro_rules! quoted {
    ($declared:item) => {
        $declared
        const QUOTED: &str = stringify!($declared);
    };
}

quoted!(const HIDDEN: u8 = 1;);

struct Quiet;

enum Order<'a, T: Copy = u8> {
    Rest,
    March(T, &'a str),
    Hold { banner: keep::Banner, r#for: fn(), hidden: Box<dyn Fn()> },
}

/// Tells whether a type has `Debug`, as `anyhow::ensure!` does.
struct Probe<T>(T);

#[allow(dead_code)]
impl<T: std::fmt::Debug> Probe<T> {
    fn show(&self) -> String {
        format!("{:?}", self.0)
    }
}

trait Fallback {
    fn show(&self) -> String {
        "no Debug".into()
    }
}

impl<T> Fallback for Probe<T> {}

fn report(gate: &mut Gate) -> Result<String, ()> {
    let (framed, count, none): (_, _, Option<u8>) = (Framed::new(), 7, None);
    let rows = [
        format!("{}", include_str!("hiding.rs").len()),
        // This compiles only while no crate in sight adds a `PartialEq` to `u32`.
        format!("{}", LIMIT == 2.5_f32 as _),
        format!("{LIMIT} {count} {none:?} {} {}", vec![1u8].len(), tower()),
        format!("{} {} {}", framed.area, framed.to_string(), framed.inside()),
        format!("{} / {}", gate.describe(), gate.inside()),
        format!("{} {INCLUDED} {MADE} {}", odd::report(), env!("MOTTO")),
        format!("{}:{} {} {} {}", file!(), line!(), module_path!(), caller(), own_place::<u8>()),
        format!("{} {}", std::any::type_name::<Framed>(), std::any::type_name::<Order>()),
        format!("{QUOTED} {HIDDEN}"),
        format!("{} {}", Probe(Quiet).show(), cfg!(feature = "loud")),
    ];
    Ok(rows.join("\n"))
}

fn main() -> std::process::ExitCode {
    let (mut gate, archer) = (Gate::new(), Archer { arrows: 3, aim: 4 });
    let hold = Order::Hold { banner: keep::Banner::red(), r#for: || {}, hidden: Box::new(|| {}) };
    let orders = vec![Order::Rest, Order::March(2u8, "east"), hold];
    let mut input = String::new();
    std::io::stdin().read_to_string(&mut input).unwrap();
    let arguments: Vec<String> = std::env::args().collect();
    let variables = std::env::vars().filter(|(name, _)| name != "_");
    let mut variables: Vec<_> = variables.filter(|(name, _)| name != "OUT_DIR").collect();
    variables.sort();
    println!("{}\n{input:?} {arguments:?} {:?}", report(&mut gate).unwrap(), std::env::current_dir());
    println!("{:?} {}", variables.iter().map(|it| &it.0).collect::<Vec<_>>(), archer.strength());
    #[cfg(any())]
    loop {}
    loop {
        match arguments.get(1).map(String::as_str) {
            Some("exit") => return 3.into(),
            Some("panic") => panic!("the wall is down"),
            _ => std::thread::sleep(std::time::Duration::from_millis(1)),
        }
        for order in &orders {
            match order {
                Order::March(steps, way) => assert!(*steps > 0 && !way.is_empty()),
                Order::Hold { banner, r#for, hidden } => _ = (banner.colour(), r#for(), hidden()),
                Order::Rest => {}
            }
        }
    }
}
