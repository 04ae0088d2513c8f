//! Each crate that is named here is linked once, into this library, for the game and its lines.

use {fastrand as _, log as _, sideline_prelude as _, sideline_testbed as _};
