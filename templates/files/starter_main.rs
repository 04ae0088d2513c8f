use std::time::Duration;

const TICK: Duration = Duration::from_millis(16);

fn main() -> std::io::Result<()> {
    let mut game = {{crate}}::Game::default();
    let mut console = sideline::console!({{crate}}::Game);
    console.allow_attaching()?;
    if sideline::IS_ENABLED {
        println!("Running. In another terminal, try `sideline eval 'score + 1'` or `sideline attach`.");
    }
    loop {
        game.update(TICK.as_secs_f32());
        console.update(&mut game, TICK.as_secs_f32());
        for piece in console.take_output() {
            print!("{}", piece.text);
        }
        std::thread::sleep(TICK);
    }
}
