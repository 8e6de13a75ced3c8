# Usage: awk -f from-help.awk -v program=PATH -v version=VERSION TEMPLATE
# Makes a man page from a program's --help, so that the two cannot differ. In the template, the line
# @HELP@ becomes that help and the help of each command that it lists, and the line @SETTINGS@
# becomes its options as a configuration file has them.

function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/"/, "\\(dq", text)
    gsub(/~/, "\\(ti", text)
    return "\\&" text
}

# Words in capitals stand for the user's own, and are in italics.
function styled(text,    done) {
    for (text = escaped(text); match(text, /[A-Z][A-Z]*/); text = substr(text, RSTART + RLENGTH))
        done = done substr(text, 1, RSTART - 1) "\\fI" substr(text, RSTART, RLENGTH) "\\fB"
    text = "\\fB" done text "\\fR"
    sub(/&\\-\\fID/, "\\&\\-D\\fI", text)
    sub(/&\\-\\fII/, "\\&\\-I\\fI", text)
    return text
}

function read_help(command, lines,    call, count, line) {
    call = program " " command " --help"
    while ((call | getline line) > 0)
        lines[++count] = line
    close(call)
    if (lines[1] !~ /^Usage: /) {
        print "from-help.awk: '" call "' printed no usage" > "/dev/stderr"
        exit 1
    }
    return count
}

# A row is indented by two spaces, and has at least two between its term and its meaning.
function split_row(line, row) {
    if (line !~ /^  [^ ]/ || !match(substr(line, 3), /   */))
        return 0
    row["term"] = substr(line, 3, RSTART - 1)
    row["meaning"] = substr(line, 2 + RSTART + RLENGTH)
    return 1
}

function print_row(row) {
    print ".TP\n" styled(row["term"]) "\n" escaped(row["meaning"])
}

function print_line(line, previous,    row) {
    if (split_row(line, row))
        return print_row(row)
    if (previous == "")
        print ".PP"
    else if (line ~ /^[A-Z][a-z]*: /)
        print ".br"
    if (line ~ /^  [^ ]/) {
        print ".EX\n" escaped(line) "\n.EE"
    } else {
        sub(/^ */, "", line)
        print escaped(line)
    }
}

function print_command(command,    lines, count, at) {
    count = read_help(command, lines)
    print ".SS " command "\n" styled(substr(lines[1], length("Usage: ") + 1))
    for (at = 2; at <= count; at++)
        if (lines[at] != "")
            print_line(lines[at], lines[at - 1])
}

function print_help(    lines, count, at, heading, row, commands, command_count) {
    count = read_help("", lines)
    print ".SH SYNOPSIS\n" styled(substr(lines[1], length("Usage: ") + 1)) "\n.SH DESCRIPTION"
    for (at = 3; at <= count; at++) {
        if (lines[at] ~ /^[A-Z][a-z]*:$/) {
            heading = toupper(substr(lines[at], 1, length(lines[at]) - 1))
            print ".SH " heading
        } else if (lines[at] != "") {
            print_line(lines[at], at == 3 ? lines[1] : lines[at - 1])
        }
        if (heading == "COMMANDS" && split_row(lines[at], row))
            commands[++command_count] = row["term"]
    }
    for (at = 1; at <= command_count; at++)
        print_command(commands[at])
}

function print_settings(    lines, count, at, row) {
    count = read_help("", lines)
    for (at = 1; at <= count; at++) {
        if (!split_row(lines[at], row) || !sub(/^--/, "", row["term"]) || row["term"] ~ /^config /)
            continue
        if (!sub(/ /, " = ", row["term"]))
            row["term"] = row["term"] " = true|false"
        print_row(row)
    }
}

$0 == "@HELP@" { print_help(); next }
$0 == "@SETTINGS@" { print_settings(); next }
{ gsub(/@VERSION@/, version); print }
