# shellcheck shell=bash
# What a shell test can call.  Each check reports one result and carries on; a test that makes
# none, or ends with a status other than 0, fails.

pass() {
	printf 'PASS: %s%s\n' "$TEST_NAME" "${1:+: $1}"
}

# fail NAME [DETAIL...]
fail() {
	local detail
	printf 'FAIL: %s%s\n' "$TEST_NAME" "${1:+: $1}"
	for detail in "${@:2}"; do
		detail=${detail:0:3000}
		[[ -z $detail ]] || printf '    %s\n' "${detail//$'\n'/$'\n'    }"
	done
}

# unsupported REASON: ends the test.
unsupported() {
	printf 'UNSUPPORTED: %s: %s\n' "$TEST_NAME" "$1"
	exit 0
}

# require PROGRAM...: ends the test unless they are all installed.
require() {
	local program
	for program; do
		command -v "$program" >/dev/null || unsupported "$program is not installed"
	done
}

# Sets the variable NAME to the text of FILE without its final newlines, and starts no process.
read_file() {
	local file_text='' piece
	while IFS= read -r -d '' piece; do file_text+="$piece\\0"; done <"$2"
	file_text+=$piece
	while [[ $file_text == *$'\n' ]]; do file_text=${file_text%$'\n'}; done
	printf -v "$1" %s "$file_text"
}

# run COMMAND...: sets OUT, ERR and STATUS.
run() {
	STATUS=0
	"$@" >"$TEST_FOLDER/.out" 2>"$TEST_FOLDER/.err" || STATUS=$?
	read_file OUT "$TEST_FOLDER/.out"
	read_file ERR "$TEST_FOLDER/.err"
}

# check NAME COMMAND...: the command succeeds.
check() {
	if "${@:2}"; then pass "$1"; else fail "$1" "failed: ${*:2}" "${ERR:-}"; fi
}

# differences GOT WANTED
differences() {
	diff -a -u --label wanted --label got <(printf '%s\n' "$2") <(printf '%s\n' "$1") | head -n 40
}

# check_equal NAME GOT WANTED
check_equal() {
	if [[ $2 == "$3" ]]; then pass "$1"; else fail "$1" "$(differences "$2" "$3")" "${ERR:-}"; fi
}

# check_match NAME TEXT REGEX
check_match() {
	if [[ $2 =~ $3 ]]; then pass "$1"; else fail "$1" "no match for $3 in:" "$2" "${ERR:-}"; fi
}

# check_no_match NAME TEXT REGEX
check_no_match() {
	if [[ $2 =~ $3 ]]; then fail "$1" "a match for $3 in:" "$2"; else pass "$1"; fi
}

# check_output NAME WANTED: the last `run` succeeded, printed WANTED, and nothing on stderr.
check_output() {
	if ((STATUS != 0)) || [[ -n $ERR ]]; then
		fail "$1" "exit status $STATUS" "$ERR"
	else
		check_equal "$1" "$OUT" "$2"
	fi
}

# check_error NAME REGEX: the last `run` exited with status 1, and its stderr matches.
check_error() {
	if ((STATUS == 1)) && [[ $ERR =~ $2 ]]; then
		pass "$1"
	else
		fail "$1" "wanted status 1 and $2; got status $STATUS and:" "$ERR"
	fi
}

# wait_for COMMAND...: retries until it succeeds; false after half a minute.
wait_for() {
	local deadline=$((SECONDS + 30))
	until "$@"; do
		((SECONDS < deadline)) || return 1
		sleep 0.05
	done
}
