use expect_test::expect;

use crate::check;

#[test]
fn help_lists_names_commands_and_examples() {
    check(
        &[":help"],
        expect![[r#"
            > :help
            | Type Rust. A last expression without a semicolon is printed. `self` is the whole game.
            |
            | Names
            |   score: u32                        Points so far.
            |   names: Vec<String>
            |   type: char
            |   heights: [u8; 200000]             Too large to be copied to the stack.
            |   callbacks: Vec<Box<dyn FnMut()>>  Called in every frame.
            |   resources: Resources              Values of any type, kept by name.
            |   draw: DebugDraw                   Lines, arrows, circles, boxes and text over the game.
            |   events: Events                    Events and hooks, to publish or subscribe to.
            |   tasks: Tasks                      Starts and ends tasks. A line that awaits is one.
            |
            | Commands
            |   :help                                     Shows this page.
            |   :vars                                     Lists the variables and items that persist.
            |   :type EXPRESSION                          Tells its type, and runs nothing.
            |   :doc ITEM                                 Shows the docs of a type, a function or a member.
            |   :forget NAME…                             Drops variables or items.
            |   :reset                                    Drops them all. The game stays as it is.
            |   :watch [EXPRESSION]                       Pins its live value, or lists what is pinned.
            |   :plot EXPRESSION                          Graphs it over time.
            |   :each LINE                                Runs it in every frame.
            |   :tweak PLACE [LOW..HIGH]                  Pins a control for it, such as a slider.
            |   :pause NUMBER|all                         Stops running what is pinned.
            |   :resume NUMBER|all                        Runs it again.
            |   :unwatch NUMBER|all                       Removes it.
            |   :bind [KEY LINE]                          Runs the line on that key.
            |   :unbind KEY                               Frees the key.
            |   :alias [NAME LINE]                        Makes `:NAME` run the line, with its arguments for `$*`.
            |   :unalias NAME                             Removes an alias.
            |   :exec FILE                                Runs the lines of a file.
            |   :export FILE                              Writes the lines that have succeeded to a new file.
            |   :resources                                Lists the named resources with their types.
            |   :draw [CHANNEL on|off | clear]            Lists or switches debug draw channels.
            |   :scripts                                  Lists the scripts, and where each runs.
            |   :plugins                                  Lists the plugins in their order.
            |   :reload                                   Brings scripts and plugins up to date with their files.
            |   :attach SCRIPT ENTITY                     Starts a script on an entity.
            |   :detach SCRIPT ENTITY                     Stops it there.
            |   :enable NAME                              Starts a script or plugin that is disabled or paused.
            |   :disable NAME                             Stops a script or plugin, and keeps its state.
            |   :new script|plugin NAME                   Writes a new one from a template.
            |   :events [trace [PATTERN|off] | cancel N]  Lists subscribers, prints traffic, or unsubscribes.
            |   :run SCRIPT [ENTITY]                      Starts a script's `run` as a task.
            |   :tasks                                    Lists the tasks, and what each waits for.
            |   :kill NUMBER|NAME|all                     Ends tasks.
            |   :sequence [NAME [jump STEP | abort]]      Shows or steers the sequences.
            |   :timeout [SECONDS | off]                  Sets how long a line may run.
            |   :unsafe [on|off]                          Allows `unsafe`, leaks and ending the process.
            |   :undo                                     Takes back the last line that changed the game.
            |   :redo                                     Does it again.
            |   :changes [apply|reset [NUMBER]]           Lists what was tuned, tunes it again, or resets it.
            |   :keep PLACE                               Writes its value over the literal that it starts from.
            |   :await LINE                               Runs a line that awaits, and answers when it has ended.
            |   :give                                     Adds to the score.
            |
            | Try
            |   score += 1;
            |   resources.insert("best", 42); resources.get::<i32>("best")?
        "#]],
    );
}

#[test]
fn a_game_adds_its_own_command() {
    check(
        &[":give 4", ":give many", ":give 4294967295", ":giev", "score"],
        expect![[r#"
        > :give 4
        | the score is 4
        > :give many
        error: `many`: invalid digit found in string
        > :give 4294967295
        panic: the command panicked: attempt to add with overflow
        > :giev
        error: there is no command `:giev`; did you mean `:give`?
        > score
        4
    "#]],
    );
}

#[test]
fn resources_and_channels_are_listed() {
    check(
        &[
            r#"resources.insert("path", vec![Vec2::X]); draw.line(Vec2::X, Vec2::Y).channel("ai");"#,
            ":resources",
            ":draw ai off",
            ":draw",
            ":draw ia",
        ],
        expect![[r#"
            > resources.insert("path", vec![Vec2::X]); draw.line(Vec2::X, Vec2::Y).channel("ai");
            > :resources
            |   path  Vec<Vec2>
            > :draw ai off
            > :draw
            |   ai  off
            > :draw ia
            error: write `:draw`, `:draw CHANNEL on`, `:draw CHANNEL off` or `:draw clear`
        "#]],
    );
}

#[test]
fn comments_may_stand_around_a_command() {
    check(
        &[
            "// more time\n:timeout 5",
            "/* less */ :timeout 3 // seconds\n// for now",
            ":timeout 4 // and\nscore = 1;",
            "// :timeout 9",
        ],
        expect![[r#"
            > // more time
            :timeout 5
            | A line is interrupted after 5 s.
            > /* less */ :timeout 3 // seconds
            // for now
            | A line is interrupted after 3 s.
            > :timeout 4 // and
            score = 1;
            error: write a time above zero, as in `:timeout 5` or `:timeout 250ms`, or `:timeout off`
            > // :timeout 9
        "#]],
    );
}

#[test]
fn a_line_draws_with_numbers_of_any_type() {
    let (_folder, mut game) = crate::start();
    let line = "draw.line([0.5f64, 1.0], [2, 3]).figure.clone()";
    assert_eq!(game.value(line), "Line { from: Vec3(0.5, 1.0, 0.0), to: Vec3(2.0, 3.0, 0.0) }");
    assert!(game.value("draw.circle([0.5, 1.0], 2.0).figure.clone()").contains("(0.5, 1.0, 0.0)"));
}
