# Writes the table that sources.h declares. The first file is results.h, and the rest are kernels.

function quoted(line) {
    gsub(/[\\"?]/, "\\\\&", line)
    return "    \"" line "\\n\"\n"
}

function end_file() {
    if (name != "")
        printf "    {\"%s\", %s,\n%s    },\n", name, has_checks, text
}

BEGIN {
    print "#include \"api/conform/sources.h\"\n"
    print "const conform_source conform_sources[] = {"
}

NR == FNR {
    header = header quoted($0)
    next
}

FNR == 1 {
    end_file()
    name = FILENAME
    gsub(/^.*\/|\.cl$/, "", name)
    has_checks = "false"
    text = ""
}

/^#include "results.h"$/ {
    has_checks = "true"
    text = text quoted("#line 1 \"results.h\"") header quoted("#line " (FNR + 1) " \"" name ".cl\"")
    next
}

{ text = text quoted($0) }

END {
    end_file()
    print "    {0},\n};"
}
