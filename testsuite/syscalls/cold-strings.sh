# shellcheck shell=bash
# needs: root
# Strings on pages that are not resident.  Their handlers run at the event all the same.
mine='if (pid() != target()) next'
run stap -c 'cold_names names' -e "
probe syscall.{openat,renameat2,execve} { $mine; if (name != \"execve\" || started++) printf(\"%s(%s)\", name, argstr) }
probe syscall.{openat,renameat2}.return { $mine; println(\" = \", retval < 0) }
global started"
check_match "they are printed whole, and bad addresses as addresses" "$STATUS$ERR $OUT" \
	'^0 openat\(AT_FDCWD, "/cold/\\"name\\"", O_RDONLY\) = 1
renameat2\(3, "/cold/old", 4, "", [^)]*\) = 1
openat\(AT_FDCWD, 0x70400000, O_RDONLY\) = 1
openat\(AT_FDCWD, 0x1000, O_RDONLY\) = 1
execve\("/proc/self/exe", \["again", "for the last time"\], '

run stap -c 'cold_names names' -e "
probe syscall.openat {
	$mine
	try { printf(\"%-14s|\", user_string(\$filename)) } catch { print(\"fault|\") }
	println(user_string_n(\$filename, 3, \"none\"), \" \", user_string_n_quoted(\$filename, 99, 9),
		\" \", user_buffer_quoted(\$filename, 2, 0))
}"
check_output "so with each way to read one" '/cold/"name"  |/co "/col"... "/c"
fault|none 0x70400000 0x70400000
fault|none 0x1000 0x1000'

count=300
run stap -c "cold_names opens $count" -e "
global names, order, wrong, counts, matching
probe syscall.openat { $mine; names[tid()] = filename_unquoted; order++ }
probe syscall.openat { $mine; if (!(tid() in names) || order != ++calls) wrong++ }
probe syscall.openat.return {
	$mine
	println(names[tid()], \" \", @entry(user_string_quoted(\$filename)))
	matching += names[tid()] == sprintf(\"/cold/%d\", calls - 1)
	counts[substr(names[tid()], 0, 6)]++
	delete names[tid()]
}
global calls
probe end { printf(\"%d wrong, %d match, %d counted\n\", wrong, matching, counts[\"/cold/\"]) }"
check_output "one that is saved at the entry is its text at the return" \
	"$(for ((index = 0; index < count; index++)); do echo "/cold/$index \"/cold/$index\""; done)
0 wrong, $count match, $count counted"

stap -c 'cold_names blocked' -o lines -e "
global start
probe syscall.write { $mine; if (count == 7) { start = gettimeofday_ms(); println(buf_str) } }
probe syscall.write.return { $mine; if (start) println(gettimeofday_ms() - start >= 300) }" 2>errors &
check "one is printed while its call still sleeps" wait_for grep -qs lo lines
sleep 0.3
touch go
wait
check_equal "and the clock is that of the entry" "$(cat errors lines)" '"hel\"lo\n"
1'

# A kernel that lets a program sleep at a system call's entry has the page faulted in first.
run stap -c 'cold_names opens 5' -e "
global known, unknown, faults
probe syscall.openat {
	$mine
	if (filename_unquoted =~ \"^/cold/\") known++
	else if (filename_unquoted == \"0x70100000\" && user_string(\$filename, \"x\") == \"x\") unknown++
	try { if (user_string(\$filename) == \"\") println(\"empty\") } catch { faults++ }
}
probe end { printf(\"%d %d %d\n\", known, unknown, faults) }"
if [[ $OUT == '5 0 0' && $GUEST != 6.* ]]; then
	check_output "a decision at the entry has the text" '5 0 0'
else
	check_equal "a decision at the entry sees a fault, and is counted" "$STATUS $OUT $ERR" \
		'0 0 5 5 WARNING: 20 strings not resident when needed, and treated as unreadable.'
fi
