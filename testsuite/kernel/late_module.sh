# shellcheck shell=bash
# needs: stock
# A probe on a module that is not loaded waits for it, and sees it start.
# shellcheck source=testsuite/lib/modules.sh
source "$SOURCE/testsuite/lib/modules.sh"

(wait_for test -e go || wait_for test -e go || wait_for test -e go; load_module dummy numdummies=3; touch loaded) &
run stap -c 'sh -c "touch go; until test -e loaded; do sleep 1; done"' -e 'global calls, returns
probe module("dummy").function("dummy_setup") { calls++ }
probe module("dummy").function("dummy_setup").return { returns++ }'
check_output "each of its devices is set up" $'calls=3\nreturns=3'
