# shellcheck shell=bash
# shellcheck disable=SC2016
name=procfs$$
base=/var/tmp/systemtap-$(id -un)
folder=$base/$name
script='
global reads, text
probe procfs("count").read { $value = sprintf("read %d\n", ++reads) }
probe procfs.write { printf("<%s>", $value); if ($value == "quit") exit() }
probe procfs("deep/both").write { text = $value }
probe procfs("deep/both").read { $value = "was "; $value .= text }'
stap -m "$name" -e "$script" >output 2>errors &
wait_for test -p "$folder/deep/both"

check_equal "each reader gets one answer" \
	"$(cat "$folder/count" "$folder/count" "$folder/count")" $'read 1\nread 2\nread 3'
echo set >"$folder/deep/both"
check_equal "one file can be written and read" "$(cat "$folder/deep/both")" 'was set'
check_equal "other users are shut out" "$(stat -c %a "$folder" "$folder/count")" $'700\n600'

run stap -m "$name" -e "$script"
check_error "a second run of that name is refused" 'in use by another run'

echo one >"$folder/command"
echo two >"$folder/command"
printf quit >"$folder/command"
wait $!
check_equal "each write runs the handler" "$? $(cat output errors)" $'0 <one\n><two\n><quit>'
check "the files are removed" test ! -e "$folder"

stap -m "$name" -e '
probe procfs("open").umask(0040).read { $value = "" }
probe procfs("shut").write { exit() }' &
wait_for test -p "$folder/shut"
check_equal "a umask opens one file to others" "$(stat -c %a "$folder"{,/open,/shut})" $'711\n604\n600'
echo >"$folder/shut"
wait $!

# The tracer is stopped, and so finds the writes and the reader all at once.
stap -m "$name" -e 'global total
probe begin { println("ready") }
probe procfs("total").read { $value = sprint(total); exit() }
probe procfs("add").write { total += strtol($value, 10) }' >begun &
tracer=$!
wait_for grep -qs ready begun
kill -STOP $tracer
{ seq 5000 && printf 7; } >"$folder/add"
cat "$folder/total" >answer &
wait_for grep -q '(cat) S' "/proc/$!/stat"
sleep 0.1 # until its next look for readers is due
kill -CONT $tracer
wait
check_equal "a read sees all that was written before it" "$(<answer)" $((5000 * 5001 / 2 + 7))

# Each client comes just as the tracer is done with the one before.
stap -m "$name" -e 'global total
probe procfs("total").write { total += strtol($value, 10) }
probe procfs("total").read { $value = sprintln(total) }' &
wait_for test -p "$folder/total"
(
	trap '' PIPE
	RANDOM=1 stale=0
	for ((expected = 1; expected <= 600; expected++)); do
		echo 1 >"$folder/total"
		for ((pause = RANDOM % 4; pause > 0; pause--)); do :; done
		((expected % 20)) || (($(<"$folder/total") == expected)) || stale=$((stale + 1))
	done
	echo $stale
) >answer 2>&1
check_equal "no write in a row is lost on a path that is read too" "$(<answer)" 0
exec {held}>"$folder/total"
echo 5 >&$held
check_equal "a writer that stays does not keep readers out" "$(timeout 20 cat "$folder/total")" 605
exec {held}>&-
kill $!
wait

mkdir elsewhere
ln -s "$PWD/elsewhere" "$folder"
run stap -m "$name" -e "$script"
rm "$folder"
check_error "a link in the folder's place is refused" "cannot use $folder"
check_equal "and not followed" "$(ls -A elsewhere)" ''

run stap -m "$name" -e 'probe procfs("../escape").read { $value = "" }'
check "a path cannot leave the folder" test "$STATUS" = 1 -a ! -e "$base/escape"
