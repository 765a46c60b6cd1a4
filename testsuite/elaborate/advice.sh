# shellcheck shell=bash disable=SC2016
# An error names its cause, and the nearest thing that works.
run stap -p2 -e 'probe syscall.read.return { println(fd) }'
check_error "an entry's variable at the return" 'unresolved type.*hint: [^;]*; write \$fd'
run stap -p2 -e 'probe syscall.read.return { printf("%d\n", fd) }'
check_match "also where it would read as 0" "$ERR" "never-assigned local variable 'fd'.*write \\\$fd"

while IFS='|' read -r format advice; do
	run stap -p1 -e "probe begin { printf(\"%d $format\") }"
	check_error "the conversion $format" "conversion specifier '${format%% *}': .*$advice"
done <<'END'
%lld of|leave out the size
%5zu|leave out the size
%-#8x|at most one flag
%.2f|fp_to_string
%y|the conversions are
%|percent sign
END

run stap -e 'probe oneshot { println(@1) }'
check_error "no arguments" 'needs argument 1, but was given none'

mkdir library
printf 'function other() { x = "unclosed }\nfunction wanted() { return 1 }\nprobe mine.own = begin {}\n' >library/broken.stp
printf '@define first %%( 1\n@define constant %%( 2 %%)\n' >library/broken.stpm
skipped='library/broken.stpm?" may define it, but was skipped: [^:]*: .* at library/broken.stpm?:1:'
for script in 'probe begin { wanted() }' 'probe mine.own { exit() }' 'probe begin { println(@constant) }'; do
	run stap -w -p2 -I library -e "$script"
	check_error "a tapset that does not parse: $script" "$skipped"
done
run stap -w -p2 -I library -e 'probe begin { absent() }'
check_equal "but it is not blamed for other names" "$STATUS $(grep -c skipped <<<"$ERR")" '1 0'

mkdir closed shut
echo 'function wanted() { return 1 }' | tee closed/one.stp >shut/one.stp
chmod 0 closed/one.stp shut
powerless=()
((UID)) || powerless=(setpriv '--bounding-set=-dac_override,-dac_read_search')
for folder in closed shut; do
	run "${powerless[@]}" stap -w -p2 -I $folder -e 'probe begin { wanted() }'
	check_error "a tapset that cannot be read: $folder" "unresolved function.*\"$folder.*skipped: Permission denied"
done
chmod 700 shut
