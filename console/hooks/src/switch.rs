//! Lets a function of the game hand over to its newest version.
//!
//! The executable and each patch have their own copy of every function, and their own flags. The
//! newest copy only pays for testing its flag. An older one looks its successor up.

use std::any::{TypeId, type_name};
use std::sync::atomic::AtomicBool;

/// Starts each [`Switch`], so that the agent can find them all among a patch's constants.
pub const SWITCH_MARK: u64 = 0x51de_11e5_9b7c_4a63;

/// A function's flag is the one at its key, modulo this number. Functions that share a flag with a
/// replaced one only lose time.
pub const FLAGS: usize = 1024;

/// Whether a patch has replaced the code that reads the flag. A whole patch defines this symbol anew.
#[expect(unsafe_code, reason = "a patch must be able to name the symbol")]
// SAFETY: only patches have another symbol of this name, and it has the same type.
#[unsafe(export_name = "__sideline_is_stale")]
pub static IS_STALE: [AtomicBool; FLAGS] = [const { AtomicBool::new(false) }; FLAGS];

/// The mark, the key, the address, and the instance of a generic function. Two functions with equal
/// keys and instances have the same signature.
#[repr(C)]
pub struct Switch(pub u64, pub u64, pub *const (), pub Option<fn() -> Instance>);

#[derive(Clone, Copy)]
pub struct Instance {
    pub id: TypeId,
    pub type_name: &'static str,
}

impl Instance {
    pub fn of<T>() -> Self {
        Self { id: typeid::of::<T>(), type_name: type_name::<T>() }
    }
}

/// Runs the block if the flag at this position is set. An unoptimised atomic load is a call, which would
/// cost more than many a function.
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
#[macro_export]
macro_rules! if_stale {
    ($flag:literal $then:block) => {
        // SAFETY: the mirror names only flags that exist, and reading a byte is a relaxed atomic load.
        unsafe {
            $crate::std::arch::asm!(
                "mov r11, qword ptr [rip + {flags}@GOTPCREL]",
                "cmp byte ptr [r11 + {flag}], 0",
                "jne {then}",
                flags = sym $crate::IS_STALE,
                flag = const $flag,
                then = label { $then },
                out("r11") _,
                options(nostack, readonly),
            );
        }
    };
}

/// On Windows, every patch is within an instruction's reach of all flags.
#[cfg(all(target_arch = "x86_64", windows))]
#[macro_export]
macro_rules! if_stale {
    ($flag:literal $then:block) => {
        // SAFETY: as on Linux.
        unsafe {
            $crate::std::arch::asm!(
                "cmp byte ptr [rip + {flags} + {flag}], 0",
                "jne {then}",
                flags = sym $crate::IS_STALE,
                flag = const $flag,
                then = label { $then },
                options(nostack, readonly),
            );
        }
    };
}

#[cfg(not(all(target_arch = "x86_64", any(target_os = "linux", windows))))]
#[macro_export]
macro_rules! if_stale {
    ($flag:literal $then:block) => {
        if $crate::IS_STALE[$flag].load($crate::std::sync::atomic::Ordering::Relaxed) $then
    };
}
