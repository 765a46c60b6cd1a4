# shellcheck shell=bash
# needs: root slow
# timeout: 180
# HotSpot's frames, judged by its own stack trace.  JAVA names another JVM.
# shellcheck source=testsuite/lib/profiles.sh
. "$SOURCE/testsuite/lib/profiles.sh"
java="${JAVA:-$(echo /usr/lib/jvm/java-17-openjdk-a*64/bin/java)} -XX:+UseG1GC -XX:-UsePerfData -cp $WORKLOADS/java-classes"
seconds=$((${#GUEST} ? 4 : 1))

run $java Chain 0
traced=${ERR//\$/[$]}
check_equal "Java's trace" "$ERR" "Chain.main;Chain.outer;Chain.middle;Chain\$Shop.inner;"
for mode in -Xint -XX:TieredStopAtLevel=1 -XX:-TieredCompilation -XX:-Inline; do
	[[ -z $GUEST || $mode == -Xint || $mode == -XX:-Tiered* ]] || continue
	check_profile "$mode" "Chain\$Shop.inner" "start_thread;.*JavaCalls::call_helper.*;$traced" "$java $mode Chain $seconds"
done

run stap -c "$java Chain 0" -e 'probe syscall.write { if (pid() == target() && fd == 2 && !calls++) println(folded_ubacktrace()) } global calls'
check_match "a system call by its Java caller" "$OUT" "start_thread;.*;${traced}java.io.PrintStream.println;.*;java.io.FileOutputStream.writeBytes;.*write"
