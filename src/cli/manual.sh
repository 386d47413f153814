#!/bin/sh
# manual.sh PROGRAM TEMPLATE: prints the man page. Its commands and options are the program's own --help.
set -eu
program=$1

commands=$("$program" --help | sed -n 's/^  \([a-z]*\)  .*/\1/p')
[ -n "$commands" ]
sed -e "s/@VERSION@/$("$program" --version | head -n 1)/" -e '/@COMMANDS@/,$d' "$2"
for command in $commands; do
    "$program" "$command" --help | sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/'/\\\\(aq/g" | awk '
        NR == 1 { sub(/^Usage: [^ ]* /, ""); print ".SS " $0; next }
        /^$/ { print ".PP"; next }
        sub(/^ +\\-/, "\\-") {
            split($0, columns, /  +/)
            print ".TP\n.B " columns[1] (2 in columns ? "\n\\&" columns[2] : "")
            next
        }
        { sub(/^ +/, ""); print "\\&" $0 }' | sed -e '/^\.PP$/{N;s/^\.PP\n\.TP/.TP/;}'
done
sed '1,/@COMMANDS@/d' "$2"
