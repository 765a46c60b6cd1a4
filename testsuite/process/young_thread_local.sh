# shellcheck shell=bash
# needs: root
# On arm64 the kernel knows a new program's thread pointer only once that has left its processor.
cat >starts <<'END'
for start in $(seq 30); do young; done
END
run stap -c 'sh starts' -e 'global seen
	probe process("young").function("look") { seen[$mark]++ }
	probe end { foreach (mark in seen) println(mark, " ", seen[mark]) }'
check_output "a thread-local at the start of a program" "42 30"
