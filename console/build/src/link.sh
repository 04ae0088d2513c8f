#!/bin/sh
# Runs lld for a game that keeps all its functions. sideline-build wrote this file.
lld={{lld}}

if said=$("$lld" "$@" --error-limit=0 --no-demangle --color-diagnostics=never 2>&1); then
    [ -z "$said" ] || printf '%s\n' "$said" >&2
    exit 0
fi

# The fault may be in code that an ordinary link drops, such as an unused wrapper of a C function
# that the system lacks. If the ordinary link fails too, the fault is the game's own.
(
    for argument do
        shift
        case $argument in
            --export-dynamic | '--undefined-glob=*') ;;
            --no-gc-sections) set -- "$@" --gc-sections ;;
            *) set -- "$@" "$argument" ;;
        esac
    done
    exec "$lld" "$@"
) || exit

# Each missing symbol becomes a function of the engine that panics. A binary without the engine
# never reaches them, so any address will do there.
script=$(mktemp) || exit
trap 'rm -f "$script"' EXIT
{
    echo 'PROVIDE_HIDDEN(__sideline_missing_symbol = __ehdr_start);'
    printf '%s\n' "$said" | sed -n \
        's/^[^ ]*lld: error: undefined [a-z ]*symbol: \(.*\)/HIDDEN("\1" = __sideline_missing_symbol);/p'
} >"$script"
"$lld" "$@" --allow-multiple-definition "$script"
