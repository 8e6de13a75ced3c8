#!/bin/sh
# Keeps dependencies pointing one way, as docs/architecture.md describes them: in what each source
# includes, and in what each of the runtime's objects calls.
set -eu

# Reads lines of "FILE WHAT", where WHAT is the header or object that FILE depends on, and prints
# those that break the rules.
offences() {
    awk '
        function part(path, folders) {
            if (path ~ /^weft\//)
                return path
            sub(/^runtime\//, "", path)
            split(path, folders, "/")
            return folders[1] == "plugins" ? "plugins/" folders[2] : folders[1]
        }
        function allow(user, used, list, i) {
            for (i = split(used, list); i > 0; i--)
                allowed[user, list[i]]
        }
        BEGIN {
            below = "weft/weft.h weft/plugin.h platform"
            count = split("compiler core library pipeline tuning", layers)
            for (layer = 1; layer <= count; layer++) {
                allow(layers[layer], below)
                below = below " " layers[layer]
            }
            allow("include", "weft/weft.h")
            allow("api", "weft/weft.h platform")
            allow("examples", "weft/weft.h weft/plugin.h")
            allow("plugins/*", "weft/plugin.h platform plugins/common")
            allow("plugins/cpu", "compiler")
            allow("plugins/reference", "compiler")
        }
        {
            user = part($1)
            used = part($2)
            kind = user ~ /^plugins\// ? "plugins/*" : user
            if (user != used && !((user, used) in allowed) && !((kind, used) in allowed))
                print $1 " depends on " $2
        }
        END { if (!NR) print "no dependency was found" }'
}

# A name that does not start at a folder of the include path starts beside its file.
includes() {
    cd "$TEST_SOURCE_DIR"
    find platform runtime plugins api examples -name '*.[ch]' -exec awk -F '["<>]' '
        /^# *include (<weft\/|"[^"]*\/)/ {
            folder = FILENAME
            sub(/[^\/]*$/, "", folder)
            roots = "^(weft|platform|runtime|plugins|api|tests|compiler|core|library|pipeline|tuning)/"
            path = $2 ~ roots ? $2 : folder $2
            while (sub(/[^\/.]+\/\.\.\//, "", path))
                continue
            print FILENAME, path
        }' {} +
}

calls() {
    find runtime -name '*.o' -exec nm -A -g -P {} + | awk '
        { sub(/:$/, "", $1) }
        $3 == "U" { users[++count] = $1; needs[count] = $2; next }
        { home[$2] = $1 }
        END {
            for (i = 1; i <= count; i++)
                if (needs[i] in home)
                    print users[i], home[needs[i]] ":" needs[i]
        }'
}

caught=$(printf '%s\n' 'runtime/core/a.c library/a.h' 'api/a.c core/a.h' 'api/a.c weft/plugin.h' \
    'plugins/cuda/a.c compiler/ir/ir.h' 'plugins/cuda/a.c plugins/rocm/a.h' \
    'platform/a.c weft/weft.h' 'runtime/tuning/a.c core/a.h' | offences | wc -l)
[ "$caught" -eq 6 ] || { echo "the rules caught $caught of 6 offences" && exit 1; }

# Below main.c, the programs' folders have no fixed order, but must have one. tsort fails on a cycle.
includes | grep '^api/.* api/' | grep -v '/main\.c ' | sed -E 's,/[^/ ]*( |$), ,g' | tsort >/dev/null

found=$(includes | offences && calls | offences)
[ -z "$found" ] || { echo "$found" && exit 1; }
