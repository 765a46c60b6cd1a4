# shellcheck shell=bash
# needs: root host
# A name means what it means to the compiler at that place.
require g++ clang++
source=$HERE/data/scopes.cc
grep -n $'\tSHOW;' "$source" | while IFS=: read -r line _; do
	echo "probe process.statement(\"*@scopes.cc:$line\") { println(\"$line \", \$limit) }"
done >scopes.stp
for compiler in g++ clang++; do
	$compiler -g -c -DOTHER_UNIT -o other.o "$source"
	$compiler -g -o scopes "$source" other.o
	run stap scopes.stp -c './scopes >truth'
	check_output "$compiler" "$(<truth)"
done

cat >rivals.cc <<'END'
namespace a { int twice = 1, once = 3; }
namespace b { int twice = 2; }
int main() {}
END
g++ -g -o rivals rivals.cc
run stap -c ./rivals -e 'probe process.function("main") { println($once, @var("b::twice")) }'
check_output "a name out of scope serves if it is the only one" 32
run stap -p2 -c ./rivals -e 'probe process.function("main") { println($twice) }'
check_error "and is refused otherwise" 'could be any of [ab]::twice, [ab]::twice'
