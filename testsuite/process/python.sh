# shellcheck shell=bash
# needs: root host
python=/usr/bin/python3
require $python
# A copy, since breakpoints reach every process that maps the file.
cp $python python
cat >work.py <<'END'
def traced(number):
    return number
for number in range(25):
    traced(number)
END
run stap -e 'global returns
probe process.mark("function__return") { if (user_string($arg2) == "traced") returns[$arg3]++ }
probe end { foreach (line in returns) println(line, " ", returns[line]) }' -c "./python -I -S work.py"
check_output "the markers of Debian's python3" "2 25"
