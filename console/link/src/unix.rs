//! Has a C compiler link a library for Linux or macOS, whose loaders bind what it lacks.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;
use std::{fs, io};

use crate::format::Format;
use crate::objects::{weaken_duplicates, with_aliases};
use crate::plan::{CONSTANTS_BOUNDS, Plan, RUNTIME_PREFIX};

/// Returns the command that links `library` with the system's linker. It is to run in `folder`, which
/// gets the files that it needs.
pub fn command(
    (format, compiler): (Format, &str),
    plan: &Plan,
    folder: &Path,
    library: &Path,
) -> io::Result<Command> {
    let mut command = Command::new(compiler);
    if format == Format::MachO {
        command.args(for_apple(plan, folder)?);
    } else {
        fs::write(folder.join("script"), script(plan))?;
        // Other linkers do not read all of the script, and gcc's plugin only costs time.
        command.args(for_elf(plan, folder)?).args(["-fuse-ld=bfd", "-fno-lto", "-Wl,-T,script"]);
        command.arg(if plan.is_patch { "-lm" } else { "-nodefaultlibs" });
    }
    command.arg("-o").arg(library).current_dir(folder);
    Ok(command)
}

/// Returns the C compiler's arguments for ELF, apart from the [`script`].
pub fn for_elf(plan: &Plan, folder: &Path) -> io::Result<[&'static str; 3]> {
    let shared: String = plan.shared.iter().map(|symbol| format!("\"{symbol}\"; ")).collect();
    // The list must not be empty, and this name matches nothing.
    fs::write(folder.join("shared"), format!("{{ {RUNTIME_PREFIX}none; {shared}}};"))?;
    Ok([
        "-shared",
        "-nostartfiles",
        "-Wl,--dynamic-list=shared,--allow-multiple-definition,--as-needed,--build-id=none,--eh-frame-hdr,-O0",
    ])
}

/// Returns the linker script that names the objects and the aliases.
pub fn script(plan: &Plan) -> String {
    let [start, end] = CONSTANTS_BOUNDS;
    let discarded = if plan.is_patch { ".init_array* .fini_array* .ctors*" } else { ".comment" };
    let aliases =
        plan.aliases.iter().map(|(symbol, alias)| format!("\"{alias}\" = \"{symbol}\";\n"));
    let bounds = format!("{start} = ADDR(.data.rel.ro); {end} = {start} + SIZEOF(.data.rel.ro);");
    format!(
        "SECTIONS {{ /DISCARD/ : {{ *({discarded}) }} }} INSERT AFTER .text;\n{}\n{}INPUT({})\n",
        if plan.is_patch { &*bounds } else { "" },
        String::from_iter(aliases),
        String::from_iter(plan.objects.iter().map(|file| format!("\"{file}\" ")))
    )
}

/// In a flat namespace, dyld binds each exported symbol to its oldest definition, even for the library's
/// own calls. So the aliases replace the old names here, and are not just added.
fn for_apple(plan: &Plan, folder: &Path) -> io::Result<[&'static str; 2]> {
    let (mut list, mut defined) = (String::new(), HashSet::new());
    for (number, file) in plan.objects.iter().enumerate() {
        let renamed = format!("renamed-{number}.o");
        let mut content = with_aliases(&fs::read(folder.join(file))?, &plan.aliases);
        // Apple's linker has no option that allows two definitions, as of a game's own allocator.
        weaken_duplicates(&mut content, &mut defined);
        fs::write(folder.join(&renamed), content)?;
        list.extend([&renamed, "\n"]);
    }
    fs::write(folder.join("objects"), list)?;
    Ok([
        "-dynamiclib",
        "-Wl,-flat_namespace,-undefined,dynamic_lookup,-no_data_const,-filelist,objects",
    ])
}
