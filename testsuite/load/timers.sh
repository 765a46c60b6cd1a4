# shellcheck shell=bash
# needs: root
# timeout: 120
# A timer takes effect at one instant among the handlers, and no handler is skipped for it.
rounds=3000
[[ -z $GUEST ]] || rounds=250
events=$((16 * rounds))

# check_script NAME WANTED SCRIPT [OPTION...]: each thread counts `number` up.
# A timer may fall behind on a busy machine, which the counts of events do not hide.
check_script() {
	run stap -w "${@:4}" -c "crowd calls 16 $rounds" -e "
		probe event = $point { if (pid() != target()) next; number = long_arg(1) }
		$3"
	check_output "$1, at $point" "$2"
}

for point in syscall.getppid 'process.function("work")'; do
	check_script "counts agree with a table" "0 $events" '
		global started, finished, pending, wrong
		probe event {
			if (tid() in pending) { finished++; delete pending[tid()] }
			else { started++; pending[tid()] = number }
		}
		probe timer.ms(10) { size = 0; foreach (thread in pending) size++; wrong += started - finished != size }
		probe end { println(wrong, " ", started + finished) }'

	check_script "a timer moves what handlers change" "0 $events" '
		global counts, latest, moved, wrong
		probe event { key = number % 100; counts[key]++; latest[key] = latest[key] + 1 }
		probe timer.ms(50), end {
			foreach (key in counts) { wrong += latest[key] != counts[key]; moved += latest[key]; delete latest[key] }
			delete counts
		}
		probe end { println(wrong, " ", moved) }'
done

check_script "what a report takes agrees with what it reads" "0 $events" '
	global serial, part, parts, total, wrong
	probe event { serial = serial + 1; part = part + 1; if (parts[number % 7] >= 0) parts[number % 7]++ }
	probe timer.ms(10), end {
		sum = 0; foreach (key in parts) sum += parts[key]
		total += part; wrong += sum != part || total != serial
		part = 0; delete parts
	}
	probe end { println(wrong, " ", total) }'

for ending in 'error("not now")' 'next'; do
	check_script "a report that ends by $ending loses nothing" $events "
		global counts, ticks, total
		probe event { if (counts[number % 5] >= 0) counts[number % 5]++ }
		probe timer.ms(20) {
			sum = 0; foreach (key in counts) sum += counts[key]
			if (++ticks % 2) $ending
			total += sum; delete counts
		}
		probe end { foreach (key in counts) total += counts[key]; println(total) }" \
		--suppress-handler-errors
done

check_script "a timer uses single elements of a large table" "$events 1" '
	global table[20000], ticks, seen
	probe begin { for (key = 0; key < 10000; key++) table[key] = 1 }
	probe event { table[-1] = table[-1] + 1 }
	probe timer.ms(20) { seen += table[-1]; table[-1] = 0; table[ticks + 1] += table[ticks]; delete table[ticks++] }
	probe end {
		foreach (key in table) if (key >= 0) sum += table[key]
		println(seen + table[-1], " ", sum == 10000 && table[ticks] == ticks + 1)
	}' -DMAXACTION_INTERRUPTIBLE=100000

check_script "the analysis can be turned off" "0 $events" '
	global calls, sizes, wrong
	probe event { calls++; sizes[number % 3] <<< 1 }
	probe timer.ms(20) { wrong += calls != @count(sizes[0]) + @count(sizes[1]) + @count(sizes[2]) }
	probe end { println(wrong, " ", calls) }' -u

# Each report says how many lines of events have come before it.
for period in 10 100; do
	run stap -w -c "crowd calls 16 $rounds" -e "global calls
		probe process.function(\"work\") { calls++; print(\"an \"); println(\"event\") }
		probe timer.ms($period), end { println(calls) }"
	OUT=$(awk '$0 == "an event" { seen++; next } $0 != seen + 0 { wrong++ } END { print wrong + 0, seen }' <<<"$OUT")
	check_output "a report every $period ms stands between the right lines" "0 $events"
done
