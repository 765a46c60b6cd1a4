# shellcheck shell=bash
script='global number = 1, text = "a", array probe oneshot { array[0] = 0; println(number, " ", text) }'
run stap -w -G number=-0x10 -G 'text=b=c d' --no-global-var-display -e "$script"
check_output "-G sets scalars" '-16 b=c d'
run stap -G number=12x -e "$script"
check_error "a number must be one" "number.*'12x'"
run stap -G array=1 -e "$script"
check_error "an array cannot be set" array
run stap -G "text=$(printf '%0512d' 0)" -e "$script"
check_error "a text is never cut silently" MAXSTRINGLEN
