# shellcheck shell=bash
# shellcheck disable=SC2016
run stap -e '
probe input.line { printf("<%s>", $value); if ($value == "last") exit() }' < <(printf 'a b\n\nlast')
check_output "input.line" $'<a b\n><\n><last>'

run stap -e 'probe input.char { print(char, "."); if (char == "q") exit() }' <<<'abqz'
check_output "input.char" 'a.b.q.'
