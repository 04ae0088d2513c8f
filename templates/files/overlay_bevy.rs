// Shows the console in a Bevy game's window.
use {{engine}}::app::Main;
use {{engine}}::asset::RenderAssetUsages;
use {{engine}}::ecs::schedule::ScheduleLabel;
use {{engine}}::input::ButtonState;
use {{engine}}::input::keyboard::{Key, KeyboardInput, NativeKey, NativeKeyCode};
use {{engine}}::input::mouse::{MouseButtonInput, MouseScrollUnit, MouseWheel};
use {{engine}}::prelude::*;
use {{engine}}::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use {{engine}}::window::{PrimaryWindow, WindowEvent};

// The height of a label in 2D, where a unit is a pixel, and in 3D, where it is a metre.
const FLAT_TEXT: f32 = 16.0;
const DEEP_TEXT: f32 = 0.25;

// It takes the place of `Main`, and decides how much of that runs.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct Supervised;

// `turn` is the frame point. It returns whether the game is frozen.
pub fn plugin(turn: fn(&mut World) -> bool) -> impl Plugin {
    move |app: &mut App| {
        let Some(overlay) = __sideline::overlay().filter(|_| app.is_plugin_added::<WindowPlugin>()) else {
            app.add_systems(First, move |world: &mut World| while turn(world) { wait() });
            return;
        };
        let main = app.main_mut().update_schedule.replace(Supervised.intern()).unwrap_or(Main.intern());
        // The console's node, which exists only while there is something to see.
        let mut shown = None;
        app.add_systems(Supervised, move |world: &mut World, mut has_started: Local<bool>| {
            // The first frame runs the game's start-up systems, which a line will want to have run.
            let is_frozen = ::std::mem::replace(&mut *has_started, true) && turn(world);
            let _ = world.run_system_cached(read_input);
            show(world, overlay, &mut shown);
            if is_frozen { run_without_game(world) } else { world.run_schedule(main) }
        });
        app.add_systems(PostUpdate, paint.run_if(resource_exists::<GizmoConfigStore>));
    }
}

fn wait() {
    ::std::thread::sleep(::std::time::Duration::from_millis(10));
}

// Runs what the window, the input and the user interface need, while the game's time stands still.
fn run_without_game(world: &mut World) {
    let was_paused = world.resource::<Time<Virtual>>().is_paused();
    world.resource_mut::<Time<Virtual>>().pause();
    for schedule in [First.intern(), PreUpdate.intern(), PostUpdate.intern(), Last.intern()] {
        let _ = world.try_run_schedule(schedule);
    }
    if !was_paused {
        world.resource_mut::<Time<Virtual>>().unpause();
    }
}

// A message cannot be removed, so one that is meant for the console is made to have no effect.
fn read_input(
    mut events: MessageMutator<WindowEvent>,
    mut keys: MessageMutator<KeyboardInput>,
    (mut clicks, mut turns): (MessageMutator<MouseButtonInput>, MessageMutator<MouseWheel>),
    window: Single<&Window, With<PrimaryWindow>>,
    mut modifiers: Local<[bool; 3]>,
) {
    let Some(overlay) = __sideline::overlay() else { return };
    let had_keyboard = overlay.has_keyboard();
    for event in events.read() {
        match event {
            WindowEvent::KeyboardInput(key) => {
                let (name, is_pressed) = (::std::format!("{:?}", key.key_code), key.state.is_pressed());
                let modifier = [Key::Control, Key::Alt, Key::Shift].iter().position(|it| *it == key.logical_key);
                modifier.into_iter().for_each(|at| modifiers[at] = is_pressed);
                overlay.key(&name, is_pressed, *modifiers);
                key.text.iter().filter(|_| is_pressed).for_each(|text| overlay.text(text));
            }
            WindowEvent::KeyboardFocusLost(_) => *modifiers = [false; 3],
            WindowEvent::CursorMoved(moved) => overlay.pointer((moved.position * window.scale_factor()).into()),
            WindowEvent::MouseButtonInput(click) => {
                overlay.button(click.button == MouseButton::Left, click.state.is_pressed());
                if overlay.has_pointer() {
                    click.state = ButtonState::Released;
                }
            }
            WindowEvent::MouseWheel(turn) => {
                let line = if turn.unit == MouseScrollUnit::Line { 1.0 } else { 40.0 };
                overlay.wheel([turn.x / line, turn.y / line]);
            }
            _ => {}
        }
    }
    let (has_keyboard, has_pointer) = (had_keyboard || overlay.has_keyboard(), overlay.has_pointer());
    for key in keys.read().filter(|key| has_keyboard && key.state.is_pressed()) {
        key.key_code = KeyCode::Unidentified(NativeKeyCode::Unidentified);
        key.logical_key = Key::Unidentified(NativeKey::Unidentified);
        (key.state, key.text) = (ButtonState::Released, None);
    }
    clicks.read().filter(|_| has_pointer).for_each(|click| click.state = ButtonState::Released);
    turns.read().filter(|_| has_pointer).for_each(|turn| (turn.x, turn.y) = (0.0, 0.0));
}

fn show(world: &mut World, overlay: &dyn __sideline::Overlay, shown: &mut Option<(Entity, Handle<Image>)>) {
    let mut windows = world.query_filtered::<&Window, With<PrimaryWindow>>();
    let Ok(window) = windows.single(world) else { return };
    // The game may have despawned the node along with its own.
    let mut earlier = shown.take().filter(|(node, _)| world.get_entity(*node).is_ok());
    overlay.show(window.physical_size().into(), window.scale_factor(), &mut |picture| {
        let image = || {
            let size = Extent3d { width: picture.size[0], height: picture.size[1], ..default() };
            let (format, usage) = (TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::default());
            Image::new(size, TextureDimension::D2, picture.pixels.into(), format, usage)
        };
        let Some(mut images) = world.get_resource_mut::<Assets<Image>>() else { return };
        *shown = Some(match earlier.take() {
            Some((node, handle)) => {
                if !picture.changed.is_empty() {
                    let _ = images.insert(&handle, image());
                }
                (node, handle)
            }
            None => {
                let handle = images.add(image());
                let (width, height) = (Val::Percent(100.0), Val::Percent(100.0));
                let node = Node { position_type: PositionType::Absolute, width, height, ..default() };
                let parts = (ImageNode::new(handle.clone()), node, GlobalZIndex(i32::MAX), Pickable::IGNORE);
                (world.spawn(parts).id(), handle)
            }
        });
    });
    earlier.into_iter().for_each(|(node, _)| drop(world.despawn(node)));
}

fn paint(cameras: Query<&GlobalTransform, With<Camera3d>>, mut gizmos: Gizmos) {
    let eye = cameras.iter().next().map(GlobalTransform::rotation);
    for (figure, [r, g, b, a]) in __sideline::overlay().into_iter().flat_map(|it| it.figures()) {
        let (color, at) = (Color::srgba(r, g, b, a), Vec3::from_array);
        match figure {
            __sideline::Figure::Line(from, to) => gizmos.line(at(from), at(to), color),
            __sideline::Figure::Arrow(from, to) => drop(gizmos.arrow(at(from), at(to), color)),
            __sideline::Figure::Circle(centre, radius) if eye.is_some() => drop(gizmos.sphere(at(centre), radius, color)),
            __sideline::Figure::Circle(centre, radius) => drop(gizmos.circle(at(centre), radius, color)),
            __sideline::Figure::Box(centre, size) => {
                gizmos.cube(Transform::from_translation(at(centre)).with_scale(at(size)), color);
            }
            __sideline::Figure::Text(centre, text) => {
                let place = Isometry3d::new(at(centre), eye.unwrap_or_default());
                gizmos.text(place, &text, eye.map_or(FLAT_TEXT, |_| DEEP_TEXT), Vec2::ZERO, color);
            }
        }
    }
}
