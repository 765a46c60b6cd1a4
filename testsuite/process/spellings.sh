# shellcheck shell=bash
# A C++ name matches however its spaces and qualifiers are spelled, and picks only its overload.
require g++ clang++
cat >names.cc <<'END'
#include <string>
template <class T, unsigned long N> struct Box { T item[N]; int get() const { return N; } };
struct Text {
	int put(const char *) { return 1; }
	int put(char *) { return 2; }
	int put(char **) { return 3; }
	int put(char *, unsigned) { return 4; }
	int put(const std::string &) { return 5; }
	int put(unsigned long, long long) { return 6; }
	int size() const { return 7; }
	int at(int) { return 8; }
	int at(int) const { return 9; }
	bool operator<(const Text &) const { return true; }
};
Box<const char *, 3> box;
int main(int, char **words)
{
	Text text;
	const Text &fixed = text;
	return text.put("") + text.put(*words) + text.put(words) + text.put(*words, 1) + text.put(std::string()) +
		text.put(1UL, 2) + text.size() + text.at(0) + fixed.at(0) + (text < text) + box.get();
}
END
for compiler in g++ clang++; do
	$compiler -g -o names names.cc
	while read -r line pattern; do
		run stap -l "process(\"./names\").function(\"$pattern\")"
		check_equal "$compiler: $pattern" "$(grep -o 'names.cc:[0-9]*' <<<"$OUT")" "names.cc:$line"
	done <<-END
		4 Text::put(const char *)
		4 put( char const* const )
		5 Text::put(char*)
		6 Text::put(char * *)
		7 Text::put(char *,unsigned)
		8 Text::put(const std::string &)
		9 Text::put(long unsigned int, signed long long int)
		10 Text::size(void)const
		10 Text :: size()
		11 Text::at(const int)
		12 Text::at(int)const
		13 Text::operator < (const struct Text &) const
		2 Box<const char *, 3>::get
		2 Box<char const*,3ul>::get() const
	END
	run stap -p2 -e 'probe oneshot { println(&@cast(0, "Box<char const *,3>", "./names")->item[1]) }'
	check_equal "$compiler: a type" "$STATUS" 0
done
