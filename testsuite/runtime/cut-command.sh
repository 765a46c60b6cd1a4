# shellcheck shell=bash
# system() runs a whole command or none.
long=$(printf 'x%.0s' {1..70})
refusal='did not run a command that may have been cut.*<input>:1:'

# check_refused NAME SCRIPT
check_refused() {
	run stap --runtime=bpf -e "$2"
	check_error "$1" "$refusal"
	check_equal "$1: nothing ran" "$(ls)" ''
}

check_refused "a command in a global" \
	"global c probe oneshot { c = \"touch $long\"; system(c); c = \"\" }"
check_refused "part of a command, from a key" \
	"global a probe oneshot { a[\"$long\"] = 1; foreach (name in a) system(\"touch \" . name) }"
check_refused "a short piece of a text that was cut" \
	"global c probe begin { c = \"$long\" } probe end { system(\"touch \" . substr(c, 60, 9)) } probe oneshot {}"
check_refused "a local that outgrows its storage" \
	'probe oneshot { c = "touch a"; for (i = 0; i < 300; i++) c .= " a"; system(c) }'
check_refused "an initial value" "global c = \"touch $long\" probe oneshot { system(c) }"
run stap --runtime=bpf -w -e "global c = \"touch $long\" probe oneshot { if (!pid()) system(c) }"
check_equal "one that is not reached stops nothing" "$STATUS" 0

run stap -e "global c probe oneshot { c = \"echo $long\"; system(c); c = \"\" }"
check_output "what fits runs whole" "$long"

run stap --runtime=bpf -e "global other, word probe begin { other = \"$long\"; word = substr(other . other, 0, 0) }
	probe oneshot { system(sprintf(\"echo $long %d\", strlen(other . word))) }"
check_equal "a cut elsewhere stops no command" "$STATUS $OUT" "0 $long 63"
