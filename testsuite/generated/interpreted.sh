# shellcheck shell=bash
# Generated programs print in begin probes what the evaluator says.
require python3
run python3 -B "$HERE/compare.py" --place interpreter --first 0 --count 240
check_output "240 programs" "240 runs agree, 0 batches fail"
