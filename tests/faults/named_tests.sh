#!/bin/sh
# Each test in the last table of docs/reliability.md must be in the file that is named before it.
set -eu

cd "$(dirname "$0")/../.."
sed -n '/^| Fault |/,$p' docs/reliability.md | tail -n +3 | cut -d '|' -f 4 |
    awk -F '`' '{ for (i = 2; i < NF; i += 2) print $i } NF < 3 { print "A row with no test" }' |
    {
        count=0
        while IFS= read -r name; do
            case $name in
            */*) file=$name && test -f "$file" ;;
            *) grep -q -E "^(Test\(\w+, |CHECK\()${name}[,)]|^ *(.*test\()?['\"]$name" "$file" ;;
            esac || { echo "docs/reliability.md names '$name', which is not there" && exit 1; }
            count=$((count + 1))
        done
        echo "$count names were found"
        [ $count -gt 0 ]
    }
