# shellcheck shell=bash
# needs: root host
require g++ clang++
cat >names.stp <<'END'
probe process.function("shapes::Circle::Circle") { println("constructor ", $size) }
probe process.function("Circle::scale(int) const") {
	printdln(" ", "overload", $factor, $this->radius, $this->id, $this->colour, $this->owners)
	printdln(" ", @cast($this, "shapes::Circle")->radius, @var("shapes::Circle::made"))
}
probe process.function("_ZN6shapes6CircleixEi") { println("mangled ", $index) }
probe process.function("twice") { println(ppfunc(), " ", $value) }
probe process.function("shapes::twice<long>").return { println("template ", $return) }
probe process.function("*::folded") { println(ppfunc()) }
probe process.function("copy") { printdln(" ", "by value", $counted->count, $after, $circle->id) }
probe process.function("copy").return { println("result ", $return->count) }
probe process.function("label") { println("hidden result ", $number) }
END
for build in 'g++ -O0' 'g++ -O2 -fno-ipa-sra -fno-ipa-cp' 'clang++ -O0'; do
	$build -g -o names "$HERE/data/names.cc"
	run stap -w names.stp -c ./names
	check_output "$build" "constructor 5
overload 2 5 7 -3 12
5 1
mangled 3
shapes::twice<int> 4
shapes::twice<long> 5
template 10
shapes::(anonymous namespace)::folded
by value 21 9 7
result 37
hidden result 3"
done
