# shellcheck shell=bash
# Runs the tests that are scripts with directives.  Starting a process is slow under emulation,
# so a test that passes starts nothing but stap.

# Reads the directives of the file $1 into the caller's variables.
read_directives() {
	local line value
	while IFS= read -r line || [[ -n $line ]]; do
		value=${line#*: }
		case $line in
		'#>'*) line=${line:2} && wanted+=${line# }$'\n' exact=1 ;;
		'# options: '*) eval "options+=($value)" ;;
		'# arguments: '*) eval "arguments+=($value)" ;;
		'# workload: '*) options+=(-c "$WORKLOADS/$value") ;;
		'# split: '*) wanted_split=$value ;;
		'# status: '*) wanted_status=$value ;;
		'# stdout: '*) stdout_patterns+=("$value") ;;
		'# stderr: '*) stderr_patterns+=("$value") ;;
		'# stderr-not: '*) stderr_forbidden+=("$value") ;;
		esac
	done <"$1"
	if [[ -f ${1%.*}.out ]]; then
		read_file wanted "${1%.*}.out"
		exact=1
	fi
	while [[ $wanted == *$'\n' ]]; do wanted=${wanted%$'\n'}; done
}

# Sets the caller's `problem` if the last run was not what the directives ask for.
judge() {
	local pattern
	if ((STATUS == 124)); then
		problem='timed out'
	elif ((STATUS != wanted_status)); then
		problem="exit status $STATUS, not $wanted_status"
	elif [[ -n $exact && $OUT != "$wanted" ]]; then
		problem=$(differences "$OUT" "$wanted")
	elif [[ -z $last_pass && -n $ERR && ${#stderr_patterns[@]} == 0 ]]; then
		problem='stderr is not empty'
	elif [[ $ERR == *Sanitizer* || $ERR =~ \.[ch]:[0-9:]+\ runtime\ error ]]; then
		problem='a sanitizer complained'
	fi
	for pattern in "${stdout_patterns[@]}"; do
		[[ $OUT =~ $pattern ]] || problem=${problem:-"stdout lacks $pattern"$'\n'$OUT}
	done
	for pattern in "${stderr_patterns[@]}"; do
		[[ $ERR =~ $pattern ]] || problem=${problem:-"stderr lacks $pattern"}
	done
	for pattern in "${stderr_forbidden[@]}"; do
		[[ ! $ERR =~ $pattern ]] || problem=${problem:-"stderr has $pattern"}
	done
}

# Sets the caller's `problem` unless a handler of the script $1 is split just if `# split:` says so.
judge_split() {
	local found=no
	run stap -p3 "${options[@]}" "$1" "${arguments[@]}"
	[[ $OUT != *$'\nrest of '* ]] || found=yes
	[[ $found == "$wanted_split" ]] || problem="split: $found, not $wanted_split"
}

# wrap_body FILE POINT: prints the script, with every line where it was.
wrap_body() {
	local text
	read_file text "$1"
	text=$'\n'$text
	if [[ $text == *$'\n# body\n'* ]]; then
		text=${text/$'\n# body\n'/$'\n'"probe $2 {"$'\n'}
		printf '%s\n}\n' "${text:1}"
	else
		printf 'probe %s { %s\n}\n' "$2" "${text:1}"
	fi
}

# run_script_test FILE FORM SECONDS, where FORM is begin or kernel for a .body, and else empty.
run_script_test() {
	local script=$1 wanted='' exact='' wanted_status=0 last_pass='' problem='' wanted_split=''
	local options=() arguments=() stdout_patterns=() stderr_patterns=() stderr_forbidden=()
	case ${HERE##*/} in
	parseok | parseko) last_pass=-p1 ;;&
	semok | semko) last_pass=-p2 ;;&
	transok | transko) last_pass=-p3 ;;&
	buildok | buildko) last_pass=-p4 ;;&
	parseko | semko | transko | buildko) wanted_status=1 ;;
	esac
	read_directives "$1"
	if [[ -z $last_pass$exact${stdout_patterns[*]}${stderr_patterns[*]} ]]; then
		fail '' 'the test expects no output of any kind'
		return
	fi
	case $2 in
	begin)
		script=$TEST_FOLDER/${1##*/}
		{ wrap_body "$1" begin && echo 'probe begin(1000000) { exit() }'; } >"$script"
		;;
	kernel)
		script=$TEST_FOLDER/${1##*/}
		wrap_body "$1" "process(\"$WORKLOADS/trigger\").function(\"trigger\")" >"$script"
		options+=(-c "$WORKLOADS/trigger")
		wanted_split=${wanted_split:-no}
		;;
	esac
	run timeout -k 5 "$3" stap ${last_pass:+"$last_pass"} "${options[@]}" "$script" "${arguments[@]}"
	judge
	# The plan is the same on every kernel.
	[[ -n $problem$GUEST || -z $wanted_split || $2 == begin ]] || judge_split "$script"
	if [[ -z $problem ]]; then pass ''; else fail '' "$problem" "$ERR"; fi
}
