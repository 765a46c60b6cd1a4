# shellcheck shell=bash
# needs: root
# A report is not disturbed by an array that it does not use, nor by one that it only reads.
calls=20000
[[ -z $GUEST ]] || calls=1500
for reading in 0 'recent[1] < 0'; do
	run stap -c "swarm 4 $calls" -e 'global recent%[8], counts, events, reported, wrong
	probe process.function("hit") { recent[events % 20] = 1; counts[0] = counts[0] + 1; events = events + 1 }
	probe timer.ms(70) { recent[0] = 2 }
	probe timer.ms(10) {
		reported += counts[0]; wrong += reported != events || '"$reading"'
		delete counts
	}
	probe end { println(reported + counts[0], " ", wrong + (recent[0] < 0)) }'
	check_equal "beside a wrapping array, reading $reading" "$OUT $ERR" "$((4 * calls)) 0 "
done
