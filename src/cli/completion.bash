# shellcheck shell=bash
# Bash completion for cudbg-core. Commands, options and their choices come from the program's own --help.

_cudbg_core_offer() {
    mapfile -t COMPREPLY < <(compgen "${@:2}" -- "$1")
}

_cudbg_core() {
    local program=${1/#\~/$HOME} word=$2 previous=$3 command=${COMP_WORDS[1]} help value
    COMPREPLY=()
    [ "$command" != --json ] || command=${COMP_WORDS[2]-}
    if ((COMP_CWORD == 1)) || [[ $COMP_CWORD == 2 && $previous =~ ^(help|--json)$ ]]; then
        compopt +o default 2>/dev/null
        _cudbg_core_offer "$word" -W "$("$program" --help | sed -n 's/^  \([a-z]*\)  .*/\1/p') help --help --version"
        return
    fi
    # What follows -- belongs to the program that run starts.
    if [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
        [[ $command != run || $previous != -- || $word == */* ]] || _cudbg_core_offer "$word" -c
        return
    fi

    [ "$previous" != = ] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    help=$("$program" help "$command" 2>/dev/null | sed -nE 's/^  (-.,|   ) (--[a-z-]+)( [^ ]+)?.*/\1 \2\3/p')
    value=$(awk -v option="$previous" '$(NF - 1) == option || (NF == 3 && $1 == option ",") { print $NF }' <<<"$help")
    case $value in
    '' | --*) [[ $word != -* ]] || _cudbg_core_offer "$word" -W "$(grep -oE -- '--[a-z-]+' <<<"$help")" ;;
    DIR) compopt +o default -o dirnames 2>/dev/null ;;
    FILE | CUBIN | SCRIPT) ;;
    *\|*) _cudbg_core_offer "$word" -W "${value//|/ }" ;;
    *) compopt +o default 2>/dev/null ;;
    esac
    return 0
}

complete -o default -F _cudbg_core cudbg-core
