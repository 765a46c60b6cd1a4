# shellcheck shell=bash disable=SC2016
# needs: root host
# Saves the tutorial's files, runs its commands, and compares what they print.  `...` is any text.
require cc
sudo() { "$@"; }

command='' wanted=''
finish_command() {
	[[ -n $command ]] || return 0
	local got pattern
	got=$(eval "$command" 2>&1 </dev/null)
	pattern=$(sed 's/[][\\.*^$+?(){}|]/\\&/g; s/\\\.\\\.\\\./.*/g' <<<"$wanted")
	check_match "${command:0:60}" "$got" "^$pattern\$"
	command='' wanted=''
}

block='' file=''
while IFS= read -r line; do
	if [[ $line == '```'* ]]; then
		finish_command
		block=${line#'```'} file=''
	elif [[ $block == console && $line == '$ '* ]]; then
		finish_command
		command=${line#'$ '}
	elif [[ $block == console ]]; then
		wanted+=$line$'\n'
	elif [[ -n $block ]]; then
		file=${file:-${line#* }}
		printf '%s\n' "$line" >>"$file"
	fi
done <"$SOURCE/doc/tutorial.md"
