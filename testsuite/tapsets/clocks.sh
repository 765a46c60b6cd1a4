# shellcheck shell=bash
# Each clock lies between two readings of the same clock by another program.
require python3

readings() {
	python3 -c 'import time; print(time.time_ns(), time.monotonic_ns())'
}

read -r wall_before steady_before < <(readings)
run stap -e 'probe oneshot {
	printdln(" ", gettimeofday_ns(), gettimeofday_us(), gettimeofday_ms(), gettimeofday_s())
	printdln(" ", local_clock_ns(), local_clock_us(), local_clock_ms(), local_clock_s())
	printdln(" ", cpu_clock_ns(0), cpu_clock_us(0), cpu_clock_ms(0), cpu_clock_s(0))
}'
read -r wall_after steady_after < <(readings)

# check_clock NAME BEFORE AFTER: reads the clock in four units.
check_clock() {
	local values value unit=1
	read -ra values
	for value in "${values[@]}"; do
		check "$1 in units of $unit ns" test $(($2 / unit)) -le "$value" -a "$value" -le $(($3 / unit))
		unit=$((unit * 1000))
	done
	check_equal "$1 has four units" "${#values[@]}" 4
}
{
	check_clock gettimeofday "$wall_before" "$wall_after"
	check_clock local_clock "$steady_before" "$steady_after"
	check_clock cpu_clock "$steady_before" "$steady_after"
} <<<"$OUT"
