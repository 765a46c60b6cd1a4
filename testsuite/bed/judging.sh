# shellcheck shell=bash
# The runner fails what it should: every other test relies on that.
verdict() {
	printf '%s\n' "${@:3}" >case.stp
	run "$SOURCE/testsuite/run" -b "$BUILD" "$PWD/case.stp"
	check_match "$1" "$OUT" "^$2: "
}
hello='probe oneshot { println("hello") }'
verdict "the right output" PASS "$hello" '#> hello'
verdict "the wrong output" FAIL "$hello" '#> hell'
verdict "the wrong status" FAIL "$hello" '#> hello' '# status: 1'
verdict "a missing message" FAIL "$hello" '#> hello' '# stderr: oops'
verdict "a stray message" FAIL 'probe oneshot { warn("oops") }' '#>'
verdict "no expectation" FAIL "$hello"

printf '%s\n' 'global word = "hello"' '# body' 'println(word)' '#> hello' >case.body
run "$SOURCE/testsuite/run" -u -b "$BUILD" "$PWD/case.body"
check_match "a body below its globals" "$OUT" '^PASS: .*\(begin\)'
