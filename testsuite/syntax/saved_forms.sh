# shellcheck shell=bash disable=SC2016
cat >clean.stp <<'END'
# A comment
@define greeting %( "hello" // another
%)
probe oneshot {
    println(@greeting, " ",
        "wor" "ld")
}
END
same_as_clean() {
	run stap "$2"
	check_output "$1" 'hello world'
}
sed 's/$/\r/' clean.stp >crlf.stp
same_as_clean CRLF crlf.stp
tr '\n' '\r' <clean.stp >cr.stp
same_as_clean CR cr.stp
{ printf '\xef\xbb\xbf'; cat crlf.stp; } >mark.stp
same_as_clean "a byte order mark" mark.stp
printf %s "$(sed 's/    /\t/g' clean.stp) # no final newline" >'tabs and a space.stp'
same_as_clean "tabs, no final newline, and a space in the path" 'tabs and a space.stp'
same_as_clean "standard input" - <crlf.stp
same_as_clean "a pipe by name" <(cat clean.stp)

for text in $'caf\xc3\xa9 \xe2\x80\x9cquoted\xe2\x80\x9d' $'caf\xe9'; do
	printf '# %s\nprobe oneshot { println("%s") /* %s */ }\n' "$text" "$text" "$text" >text.stp
	check "UTF-8 or Latin-1 passes through" cmp <(stap text.stp) <(printf '%s\n' "$text")
done

# with_first_line NAME LINE [ENDING]
with_first_line() {
	printf "%s${3:-}\\n" "$2" 'global n probe oneshot { println(n + 1, @1) }' >program
	chmod +x program
	run ./program word
	check_output "$1" 5word
}
with_first_line "#! with one option" "#!$BUILD/stap -Gn=4"
with_first_line "#! with several" "#! $BUILD/stap -w  -G n=4 -DMAXACTION=50"
with_first_line "#! with CRLF" "#!$BUILD/stap -Gn=4" '\r'
with_first_line "#! through env" '#!/usr/bin/env -S stap -G n=4'
with_first_line "a shell script that runs itself" '//bin/true && exec stap -G n=4 "$0" "$@"'

for encoding in UTF-16 UTF-16LE UTF-16BE; do
	iconv -t "$encoding" clean.stp >wide.stp
	run stap wide.stp
	check_error "$encoding" "'wide.stp': it is saved as UTF-16"
done
run stap -e $'probe oneshot { println(\xe2\x80\x9chello\xe2\x80\x9d) }'
check_error "curly quotes" 'curly quote.*<input>:1:25'
run stap -e $'probe oneshot { println(\x93hello\x94) }'
check_error "curly quotes from Windows" 'curly quote'
run stap -e $'probe\xc2\xa0oneshot {}'
check_error "a no-break space" 'no-break space'
run stap "$BUILD/stap"
check_error "a program" 'ELF file, not a script'
run stap /dev/zero
check_error "an endless file" 'larger than the limit of 16 MB'
