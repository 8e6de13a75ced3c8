# shellcheck shell=bash
# Completes weft and weftd in bash. Commands and options come from the programs' own --help, and
# devices and kernels from their JSON, so nothing is listed here.

# Prints the first column of the help that "$@" has: commands, or options with a space before
# their values.
_weft_terms() {
    "$@" --help 2>/dev/null | sed -E -e '/^(Commands|Options):/,/^$/!d; /^  [^ ]/!d' \
        -e 's/^  //; s/  .*//; s/^(-[A-Z]|-[a-z]+-)([A-Z])/\1 \2/'
}

# Usage: _weft_members INDENT KEY COMMAND...
_weft_members() {
    "${@:3}" --json 2>/dev/null | sed -n "s/^ \{$1\}\"$2\": \"\(.*\)\",\{0,1\}\$/\1/p"
}

# Usage: _weft_offer PREFIX TYPED WORD...
_weft_offer() {
    local word
    for word in "${@:3}"; do
        [[ $word == "$2"* ]] && COMPREPLY+=("$1$word")
    done
}

# Usage: _weft_offer_paths -f|-d PREFIX TYPED
_weft_offer_paths() {
    local path
    while IFS= read -r path; do
        [[ -d ${path/#\~\//$HOME/} ]] && path+=/
        printf -v path %q "$path"
        COMPREPLY+=("$2${path/#\\~/\~}")
    done < <(compgen "$1" -- "${3//\\/}")
}

# Usage: _weft_offer_value OPTION-WITH-ITS-VALUE PREFIX TYPED
_weft_offer_value() {
    local found=() word
    case $1 in
    *' '*=FILE) [[ $3 == *=* ]] && _weft_offer_paths -f "$2${3%%=*}=" "${3#*=}" ;;
    *' FILE'*) _weft_offer_paths -f "$2" "$3" ;;
    *' FOLDER' | *' DIR') _weft_offer_paths -d "$2" "$3" ;;
    *' DEVICE')
        mapfile -t found < <(_weft_members 10 id "$program" devices | sort -u)
        found+=(auto rank)
        ;;
    --kernel' '*)
        for word in "${words[@]}"; do
            [[ $word == *.cl ]] &&
                mapfile -t found < <(_weft_members 6 name "$program" check "${word/#\~\//$HOME/}")
        done
        ;;
    esac
    _weft_offer "$2" "$3" "${found[@]}"
}

_weft_offer_any() {
    local call=("$program") terms term routines
    [[ $program == *weftd ]] || ((${#words[@]} == 1)) || call+=("${words[1]}")
    mapfile -t terms < <(_weft_terms "${call[@]}")
    for term in "${terms[@]}"; do
        if [[ $term == "${words[-1]} "* ]]; then
            _weft_offer_value "$term" "" "$typed"
            return
        elif [[ $typed == *=* && $term == "${typed%%=*} "* ]]; then
            _weft_offer_value "$term" "${typed%%=*}=" "${typed#*=}"
            return
        fi
    done

    if ((${#call[@]} == 1)); then
        _weft_offer "" "$typed" "${terms[@]%% *}" --help --version
    elif [[ $typed == -* ]]; then
        _weft_offer "" "$typed" "${terms[@]%% *}"
    elif [[ $typed == *=*@* ]]; then
        _weft_offer_paths -f "${typed%%@*}@" "${typed#*@}"
    elif [[ $typed == lib:* ]]; then
        mapfile -t routines < <(_weft_members 6 name "$program" check lib:)
        _weft_offer lib: "${typed#lib:}" "${routines[@]}"
    else
        _weft_offer_paths -f "" "$typed"
    fi
}

# Bash breaks words at "=", ":" and "@", so the line is split here. $2 is the part that bash replaces.
_weft() {
    local line=${COMP_LINE:0:COMP_POINT} program=${1/#\~\//$HOME/} words typed
    [[ $line =~ (\\.|[^\\[:space:]])*$ ]] && typed=${BASH_REMATCH[0]}
    # shellcheck disable=SC2162 # A backslash does escape a space.
    read -a words <<<"${line%"$typed"}"
    COMPREPLY=()
    _weft_offer_any
    [[ ${COMPREPLY[*]} == *[/-] ]] && compopt -o nospace 2>/dev/null
    COMPREPLY=("${COMPREPLY[@]#"${typed%"$2"}"}")
}

complete -F _weft weft weftd
