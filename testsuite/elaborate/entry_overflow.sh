# shellcheck shell=bash
# needs: root host
# Calls that never return leave their values behind.  Dropping those past 16,384 is reported, and
# costs no other call its return.  Side by side, these two runs would use up the thread ids, and a
# thread with a reused id would overwrite a value instead.
advice='dropped, so returns may have been missed.  Raise the limit with -DMAXMAPENTRIES.'

run stap -c 'never_returns 16390' -e 'global sum
probe process.function("leave").return { sum += @entry($number) }
probe end { println(sum) }'
check_equal "the one call that returns has its value" "$STATUS $OUT" '0 16390'
check_equal "the dropped values are counted" "$ERR" "WARNING: 7 @entry values $advice"

run stap -c 'records abandon' -e 'global returns
probe process.function("leave_thread").return { returns[@entry($for_good), $return]++ }'
check_equal "each of 17,000 threads returns once, and then never" "$STATUS $OUT" '0 returns[0,7]=17000'
check_equal "and those are counted too" "$ERR" "WARNING: $((17000 - 16384)) @entry values $advice"
