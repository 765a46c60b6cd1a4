# shellcheck shell=bash
# shellcheck disable=SC2016
run stap -e 'probe input.line { printf("<%s>", line); if (line == "b\n") exit() }' <<<$'a a\nb'
check_output "input.line" $'<a a\n><b\n>'
run stap -e 'probe input.char { print(char, "."); if (char == "c") exit() }' <<<abc
check_output "input.char" 'a.b.c.'

folder=/var/tmp/systemtap-$(id -un)/talking$$
stap -T 20 -m "talking$$" -e 'global text
	probe procfs("in").write { text = $value }
	probe procfs("out/put").read { $value = "got " $value .= text; exit() }' &
wait_for test -p "$folder/out/put" -a -p "$folder/in"
echo word >"$folder/in"
check_equal "procfs write, then read" "$(<"$folder/out/put")" 'got word'
wait
