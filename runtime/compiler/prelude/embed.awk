# Writes the tables of prelude.h. Give it types.def and then the OpenCL C files, with LC_ALL=C.
#
# The lines between "#each SET..." and "#end" are repeated for each case that types.def has of those
# sets. A function is indexed if its definition starts a line and is not static.

function add_name(name,    place) {
    if (name in file_of) {
        if (file_of[name] != file_count)
            fail(name " is also defined in " file_names[file_of[name]])
        return
    }
    file_of[name] = file_count
    for (place = ++name_count; place > 1 && names[place - 1] > name; place--)
        names[place] = names[place - 1]
    names[place] = name
}

function fail(message) {
    print FILENAME ":" FNR ": " message | "cat >&2"
    failed = 1
}

function quoted(line,    result) {
    result = ""
    while (match(line, /[\\"?]/)) {
        result = result substr(line, 1, RSTART - 1) "\\" substr(line, RSTART, 1)
        line = substr(line, RSTART + 1)
    }
    return "    \"" result line "\\n\"\n"
}

BEGIN { print "#include \"compiler/prelude/prelude.h\"" }

{ sub(/\r$/, "") }

NR == FNR {
    if ($1 == "#case") {
        set_of[++case_count] = $2
    } else if ($1 == "#define") {
        defines[case_count] = defines[case_count] quoted($0)
        sub(/\(.*/, "", $2)
        undefines[case_count] = undefines[case_count] quoted("#undef " $2)
    }
    next
}

FNR == 1 {
    if (sets != "")
        fail("the file before this one lacks an #end")
    if (file_count)
        print ";"
    file_names[++file_count] = FILENAME
    sub(/.*\//, "", file_names[file_count])
    print "static const char source_" file_count "[] ="
}

$1 == "#each" {
    sets = $0 " "
    block = ""
    next
}

$1 == "#end" {
    for (i = 1; i <= case_count; i++) {
        if (index(sets, " " set_of[i] " "))
            printf "%s%s%s", defines[i], block, undefines[i]
    }
    sets = ""
    next
}

{
    if (match($0, /^[a-z][a-z0-9]* [a-z_][a-z0-9_]*\(/))
        add_name(substr($0, length($1) + 2, RLENGTH - length($1) - 2))
    if (sets != "")
        block = block quoted($0)
    else
        printf "%s", quoted($0)
}

END {
    if (sets != "")
        fail("this file lacks an #end")
    print ";\nstatic const prelude_file files[] = {"
    for (i = 1; i <= file_count; i++)
        print "    {\"" file_names[i] "\", source_" i ", sizeof source_" i " - 1},"
    print "};\nconst prelude_entry prelude_entries[] = {"
    for (i = 1; i <= name_count; i++)
        print "    {\"" names[i] "\", &files[" file_of[names[i]] - 1 "]},"
    print "};\nconst size_t prelude_entry_count = " name_count ";"
    exit failed
}
