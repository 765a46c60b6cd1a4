# shellcheck shell=bash
require cc
offset() { echo "println(&@cast(0, \"$1\", \"$2\")->$3)"; }
# Only stap is on this PATH, so no compiler helps.
run env PATH="$BUILD" stap -e "probe oneshot { $(offset timeval '<sys/time.h>' tv_usec)
	$(offset 'struct sockaddr_in6' '<sys/socket.h><netinet/in.h>' sin6_addr)
	$(offset siginfo_t '<signal.h>' si_code) }"
check_output "the C library's types" $'8\n8\n8'

echo 'struct own { char first; short second[3]; long third; };' >own.h
run stap -e "probe oneshot { $(offset own "<$PWD/own.h>" 'second[2]') }"
check_output "a header of the user's own" 6
