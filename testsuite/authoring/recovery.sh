# shellcheck shell=bash
# The lines of the parse errors in the script on the standard input.
lines_with_errors() {
	stap -p1 - 2>&1 | sed -n 's/.*saw: .* at <input>:\([0-9]*\):.*/\1/p' | xargs
}

check_equal "each error of a handler is reported, and no other" "$(lines_with_errors <<'END'
probe begin {
	a = 1 + * 2
	println(a)
	if (a > ) {
		b = )
	} else {
		println(b)
	}
	printf("%d %d\n" a,
		b)
	for (i = ; i < 3; i++) println(i)
	foreach (k in ) { c = ]; d = 2; e = , }
	println("fine")
}
probe end { x = }
END
)" '2 4 5 9 11 12 12 12 15'

check_equal "a missing bracket costs one error" "$(lines_with_errors <<'END'
probe begin {
	println("a"
	b = 2
	c = * 3
}
END
)" '3 4'

check_equal "so does a missing brace" "$(lines_with_errors <<'END'
probe begin { if (1) { try { println(1)
probe end { println(2) }
END
)" '2'
