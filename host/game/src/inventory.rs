/// What the player carries.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Inventory {
    /// The rocket launcher.
    pub launcher: Launcher,
    /// Coins picked up so far.
    pub coins: u32,
}

/// Fires rockets.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Launcher {
    /// Rockets left.
    pub ammo: u32,
    /// Seconds between two shots.
    pub reload_seconds: f32,
    /// A rocket's speed, in metres a second.
    pub speed: f32,
    /// How far a rocket's blast reaches.
    pub blast_radius: f32,
    seconds_until_ready: f32,
}

impl Default for Launcher {
    fn default() -> Self {
        Self {
            ammo: 12,
            reload_seconds: 0.4,
            speed: 9.0,
            blast_radius: 0.9,
            seconds_until_ready: 0.0,
        }
    }
}

impl Launcher {
    /// Advances the launcher by `dt`, and returns whether it fires a rocket.
    pub(crate) fn update(&mut self, is_triggered: bool, dt: f32) -> bool {
        self.seconds_until_ready -= dt;
        let fires = is_triggered && self.ammo > 0 && self.seconds_until_ready <= 0.0;
        if fires {
            self.ammo -= 1;
            self.seconds_until_ready = self.reload_seconds;
        }
        fires
    }
}
