# shellcheck shell=bash
# needs: root
# An argument too long for argstr is cut, with a warning; but only if the filter lets it through.
long=$(printf '%0600d' 0)
run stap -e 'probe syscall.execve { if (pid() == target()) println(argstr) }' -c "true $long"
check_match "a long argstr is reported" "$ERR" 'strings? cut'
run stap -e 'probe syscall.execve { if (pid() != target()) next; if (uid() < 0) println(argstr)
	println(name) }' -c "true $long"
check_output "an argstr that is not reached is not computed" execve
