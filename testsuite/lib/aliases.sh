# shellcheck shell=bash
# sum_every_variable CONDITION: turns a listing from -L into a script that reads all the variables.
sum_every_variable() {
	local words word sum
	echo 'global events, weight'
	while read -ra words; do
		sum=0
		for word in "${words[@]:1}"; do
			case $word in
			\$*) break ;;
			caller_function:*) ;; # a symbol's name, which only user space can measure
			*:long) sum+=" + ${word%:*}" ;;
			*:string) sum+=" + (${word%:*} != \"\")" ;;
			esac
		done
		echo "probe ${words[0]} { if ($1) { events++; weight += $sum } }"
	done
}
