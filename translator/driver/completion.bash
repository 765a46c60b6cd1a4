# shellcheck shell=bash
# Bash completion for stap: options, scripts, process ids and probe points.

# Prints the probe points that start with $2, asking the stap in $1.
_bpftap_points() {
	local stap=$1 start=$2 point
	if [[ $start =~ \(\"[^\"]*$ ]]; then
		# Within the string of function("...") and its like, only the kernel or program knows.
		# What precedes it stays as typed, although the listing resolves paths.
		"$stap" -l "$start*\")" 2>/dev/null | sed -E 's/.*\("([^"@]*)[^"]*"\)[^"]*$/\1/' |
			while IFS= read -r point; do
				[[ ${start##*\"} == *:* || $point == *::* ]] || point=${point#*:}
				printf '%s\n' "${start%\"*}\"$point\")"
			done
	else
		{
			"$stap" --dump-probe-aliases | sed 's/ +\?= .*//'
			"$stap" --dump-probe-types
		} 2>/dev/null | _bpftap_fill_arguments "$start"
	fi | while IFS= read -r point; do
		[[ $point != "$start"* ]] || printf '%s\n' "$point"
	done | sort -u
}

# Gives each pattern the arguments already typed in $1, and cuts it where it needs another.
_bpftap_fill_arguments() {
	local typed='' shape='' pattern
	[[ $1 != *')'* ]] || typed="${1%)*})"
	[[ -z $typed ]] || shape=$(sed 's/("[^"]*")/(string)/g; s/([-0-9][^)]*)/(number)/g' <<<"$typed")
	sed 's/(string)/(\x01/g; s/(number)/(\x02/g' | {
		shape=${shape//(string)/($'\x01'} shape=${shape//(number)/($'\x02'}
		while IFS= read -r pattern; do
			[[ $pattern == "$shape"* ]] || continue
			pattern=${pattern#"$shape"}
			pattern=${pattern/$'\x01'*/\"}
			printf '%s\n' "$typed${pattern%%$'\x02'*}"
		done
	}
}

# $3 is the text of the word before the probe point, and $2 the start of the point.
_bpftap_complete_point() {
	local points
	points=$(_bpftap_points "$1" "$2")
	[[ -n $points ]] || return 0
	# Outside quotes, a parenthesis would be the shell's.
	[[ ${COMP_WORDS[COMP_CWORD]} == [\'\"]* ]] || points=$(cut -d '(' -f 1 <<<"$points" | sort -u)
	mapfile -t COMPREPLY <<<"$points"
	# A second choice keeps the quote open for what must follow.
	if ((${#COMPREPLY[@]} == 1)) && [[ -n $3 || $points == *[\(\"] ]]; then
		COMPREPLY+=("$points ")
	fi
	COMPREPLY=("${COMPREPLY[@]/#/"$3"}")
	compopt -o nospace 2>/dev/null
}

_bpftap_stap() {
	local stap=$1 word=$2 previous=$3 actions=()
	local in_probe='^(.*probe[[:space:]]+([^{}]*,[[:space:]]*)?)([^[:space:]{},]*)$'
	COMPREPLY=()
	[[ $word != -D* ]] || previous=-D
	case $previous in
	-l | -L)
		_bpftap_complete_point "$stap" "$word" ''
		return 0
		;;
	-e | -E)
		[[ ! $word =~ $in_probe ]] ||
			_bpftap_complete_point "$stap" "${BASH_REMATCH[3]}" "${BASH_REMATCH[1]}"
		return 0
		;;
	-x | --target-namespaces) actions=(-W "$(cd /proc && echo [0-9]*)") ;;
	-p) actions=(-W '1 2 3 4 5') ;;
	-D)
		actions=(-S '=' -W 'MAXACTION MAXACTION_INTERRUPTIBLE MAXBACKTRACE MAXERRORS
			MAXMAPENTRIES MAXNESTING MAXSKIPPED MAXSTRINGLEN')
		[[ $word != -D* ]] || actions+=(-P -D) word=${word#-D}
		compopt -o nospace 2>/dev/null
		;;
	-c) actions=(-c) ;;
	-I | --sysroot) actions=(-d) ;;
	-o) actions=(-f) ;;
	-r) actions=(-W "$(ls /lib/modules 2>/dev/null)") ;;
	--example) actions=(-W "$("$stap" --example | sed 's,.*/,,')") ;;
	--remote) actions=(-A hostname) ;;
	-G | -T | -S | -s | -m | --vp | --compatible) return 0 ;;
	*)
		if [[ $word == -* ]]; then
			actions=(-W "$("$stap" --help | cut -c 1-29 | grep -oE ' --?[a-zA-Z][a-z-]*')")
		else
			actions=(-o plusdirs -f -X '!*.stp')
		fi
		;;
	esac
	[[ ${actions[0]} == -[WSA] ]] || compopt -o filenames 2>/dev/null
	mapfile -t COMPREPLY < <(compgen "${actions[@]}" -- "$word")
}

complete -F _bpftap_stap stap
