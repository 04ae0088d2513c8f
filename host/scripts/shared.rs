//! What every script can use, as `crate::shared`.

use std::f32::consts::{PI, TAU};

/// `count` angles around 0, spread evenly over `width` radians.
pub fn fan(count: usize, width: f32) -> impl Iterator<Item = f32> {
    let gaps = count.saturating_sub(1) as f32;
    (0..count).map(move |at| (at as f32 - gaps / 2.0) * width / gaps.max(1.0))
}

/// Turns the shorter way round, by no more than `most` radians.
pub fn turn_towards(angle: f32, wanted: f32, most: f32) -> f32 {
    angle + ((wanted - angle + PI).rem_euclid(TAU) - PI).max(-most).min(most)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fan_is_centred() {
        assert_eq!(fan(3, 1.0).collect::<Vec<_>>(), [-0.5, 0.0, 0.5]);
        assert_eq!(fan(1, 1.0).collect::<Vec<_>>(), [0.0]);
    }

    #[test]
    fn a_turn_takes_the_shorter_way() {
        assert_eq!(turn_towards(3.0, -3.0, 0.125), 3.125);
    }
}
