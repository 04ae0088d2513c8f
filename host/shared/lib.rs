//! Each crate that is named here is linked once, into this library, for the game and its lines.

use {log as _, sideline_demo_game as _, sideline_prelude as _, sideline_story as _};
