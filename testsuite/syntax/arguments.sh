# shellcheck shell=bash disable=SC2016
run stap -e 'probe oneshot { println($1 * 2, " ", @1, " ", $#, @#) }' '1 + 2'
check_output "\$1 pastes tokens and @1 a string" '5 1 + 2 11'

text='a "quoted" \n %d $(word) é'
run stap -e 'probe oneshot { println(@1) }' "$text"
check_output "@1 is the argument exactly" "$text"

run stap -e 'probe $1.ms($2) { println("fired"); exit() }' timer 1
check_output "an argument may be part of a probe point" fired

run stap -e 'probe oneshot { println($1, @2) }' -- -5 -v
check_output "arguments with a dash go after --" -5-v

run stap -e 'probe oneshot { println(argc, argv[2]) }' a b
check_output "argv uses every argument" 2b

run stap -e 'probe oneshot { println($1) }' 1 2
check_equal "an unused argument is a warning" "$STATUS $ERR" \
	'0 WARNING: unused command line option $2/@2'

run stap -e 'probe oneshot { println($2) }' 1
check_error "a missing argument" 'needs argument 2, but was given only 1.*<input>:1:25'
run stap -e 'probe oneshot { println($1) }' '$1'
check_error "an argument within an argument" 'nested substitution'
