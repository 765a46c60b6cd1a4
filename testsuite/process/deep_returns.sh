# shellcheck shell=bash
# needs: root
# The kernel follows 64 calls of a thread to their return.  None of the others goes unmentioned.
script='global returns probe process.function("descend").return { returns++ }'

run stap -e "$script" -c 'pending deep 64'
check_output "at the limit" "returns=64"

run stap -e "$script" -c 'pending deep 100'
check_match "past it" "$STATUS $OUT $ERR" '^0 returns=64 WARNING: 36 returns missed'
