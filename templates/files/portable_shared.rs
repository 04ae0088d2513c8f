//! Each crate that is named here is linked once, into this library, for the game and its lines.

use {{crate}} as _;
use sideline_prelude as _;
