//! A script with one of each thing that a save must continue.

use std::task::Poll;

use sideline_demo_game::prelude::*;
use sideline_prelude::*;

#[derive(Default, ScriptState)]
struct Busy {
    starts: u32,
}

impl Script<Game> for Busy {
    fn init(&mut self, cx: &mut Context<Game>) {
        cx.add_task("rival", rival);
        cx.add_task("listen", |()| listen());
        cx.add_task("blink", |()| blink());
    }

    async fn run() {
        let jane = actor("jane");
        with_state(|this: &mut Self, cx: &mut Context<Game>| {
            this.starts += 1;
            cx.start_task("listen", ());
            cx.start_task("blink", ());
            cx.start_task("rival", 0.7);
            cx.start_task("rival", 1.1);
        });
        println!("begun");
        let ticking = async {
            for tick in 0..5 {
                wait(1.3).await;
                println!("tick {tick}");
            }
        };
        let walking = forever(0u32, async |round| {
            *round += 1;
            let goal = vec2(random() * 2.0 - 7.0, random() * 2.0);
            let arrived = timeout(1.5, jane.walk_to(goal)).await.is_some();
            let score = with_context(|cx: &mut Context<Game>| {
                cx.events.publish("busy/round", *round);
                cx.game.score += 1;
                cx.game.score
            });
            jane.say(format!("{round} {arrived} {score} {:.3}", game_time())).await;
        });
        (ticking, walking).join().await;
    }
}

async fn rival(pause: f32) {
    let (jane, guard) = (actor("jane"), actor("guard"));
    Sequence::new("rival")
        .loop_point()
        .step("rest", 2, async || wait(pause + random()).await)
        .step("hold", 1, async || {
            let _lock = lock_all([&jane, &guard]).await;
            println!("{pause} holds");
            tween(|game: &mut Game| &mut game.render.exposure, random(), 0.4).reflect().await;
        })
        .await;
}

async fn listen() {
    repeat_while(0, async |sum| {
        *sum += next_event::<u32>("busy/*").await;
        until(|game: &Game| game.render.exposure == 1.0).await;
        println!("heard {sum}");
        true
    })
    .await;
}

/// Waits for frames in a row, and for two at once with the task's own waker.
async fn blink() {
    for blinks in 0.. {
        for _ in 0..blinks % 50 {
            next_frame().await;
        }
        let mut both = [Box::pin(next_frame()), Box::pin(next_frame())].map(Some);
        std::future::poll_fn(|cx| {
            both.iter_mut().for_each(|one| _ = one.take_if(|one| one.as_mut().poll(cx).is_ready()));
            if both.iter().all(Option::is_none) { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
        println!("blink {blinks}");
    }
}
