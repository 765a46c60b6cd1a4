# shellcheck shell=bash
# needs: root host
# A statement probe fires as often as its line runs, however many copies of it there are.
require gcc
{
	echo 'global hits probe end { foreach (line+ in hits) println(line, " ", hits[line]) }'
	grep -n 'counted \*/' "$HERE/data/copies.c" | while IFS=: read -r line _; do
		echo "probe process(\"./copies\").statement(\"work@copies.c:$line\") { hits[$line]++ }"
	done
} >copies.stp
for options in -O0 -O2 '-O3 -funroll-loops'; do
	read -ra words <<<"$options"
	gcc -g "${words[@]}" -o copies "$HERE/data/copies.c"
	run stap copies.stp -c './copies >/dev/null'
	check_output "gcc $options" "$(./copies)"
done
