# shellcheck shell=bash
# Each test's statements, once for the interpreter and once for the kernel.
number=0
while read -r file; do
	for point in begin timer.profile; do
		number=$((number + 1))
		if [[ $file == *.stp ]]; then
			sed "s/^probe \(begin\|oneshot\|process[^ ]*\)/probe $point/" "$file"
		else
			grep -qx '# body' "$file" || echo "probe $point {"
			sed "s/^# body\$/probe $point {/" "$file"
			echo '}'
		fi | grep -v '^#' >"$number"
	done
done < <(find "$SOURCE/testsuite" \( -name '*.stp' -o -name '*.body' \) -size -6)
