use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex};

static STEPS: [u32; 1] = [1];
static PLAIN: AtomicU32 = AtomicU32::new(0);
static LAZY: LazyLock<AtomicU32> = LazyLock::new(AtomicU32::default);
static COUNTS: Mutex<Vec<u32>> = Mutex::new(Vec::new());
static TALLY: Mutex<(u32, u32)> = Mutex::new((0, 0));

thread_local!(static OUTER: Cell<u32> = Cell::new(0));

lazy_static::lazy_static! {
    static ref OLD_STYLE: AtomicU32 = AtomicU32::new(0);
}

pub fn count() {
    thread_local! {
        static INNER: Cell<u32> = const { Cell::new(0) };
    }
    static HIDDEN: AtomicU32 = AtomicU32::new(0);
    lazy_static::initialize(&OLD_STYLE);
    *TALLY.lock().unwrap() = Tally::next();
    let step = STEPS[0];
    let atomics = [&PLAIN, &*LAZY, &*OLD_STYLE, &HIDDEN].map(|it| it.fetch_add(step, Relaxed) + step);
    OUTER.set(OUTER.get() + step);
    INNER.set(INNER.get() + step);
    *COUNTS.lock().unwrap() = [&atomics[..], &[OUTER.get(), INNER.get(), rules::ticket()]].concat();
}

macro_rules! calls {
    () => {{
        static CALLS: AtomicU32 = AtomicU32::new(0);
        thread_local!(static OWN: Cell<u32> = Cell::new(0));
        OWN.set(OWN.get() + 10);
        CALLS.fetch_add(1, Relaxed) + 1 + OWN.get()
    }};
}

pub struct Tally;

impl Tally {
    #[inline(never)]
    pub fn next() -> (u32, u32) {
        (calls!(), calls!() + 0)
    }
}
