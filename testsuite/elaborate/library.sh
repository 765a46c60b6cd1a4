# shellcheck shell=bash disable=SC2016

script() {
	run stap -I "$HERE/data/library" "$@"
}

script -e 'probe oneshot { println(shop_price()) }'
check_output "a file comes with its probes" $'shop opens\n14'
script -e 'global till = 1 function price() { return 2 } probe oneshot { printdln(" ", till, price(), shop_price()) }'
check_output "private names stay in their file" $'shop opens\n1 2 14'
script -e 'probe oneshot { println(price()) }'
check_error "a private function is not found" 'unresolved function price'
script -e 'function shop_greeting() { print("script, "); next } probe oneshot { println(shop_greeting()) }'
check_output "a script's function comes before the library's" $'shop opens\nscript, library'
script -e 'global total = 5, i = "mine" probe oneshot { printdln(" ", shop_sum(3), total, i) }'
check_output "a script's globals leave the library's locals alone" $'shop opens\n6 5 mine'
script -e 'global name probe shop.visit { name[cost] = 1; println(14 in name); exit() }'
check_output "a script's array leaves an alias's variable alone" $'shop opens\n1'

script -p2 -e 'probe shop.visit { println(name) }'
check_no_match "unread alias variables cost nothing" "$STATUS $ERR $OUT" '^[^0]|shop_|cost|summary|till'
script -e 'probe shop.visit { println(shop_ledger[0]); exit() }'
check_output "what feeds a global that is read stays" $'shop opens\n013'
script -e 'probe shop.visit { println(from_c) }'
check_error "embedded C that cannot run fails once it is used" 'kfree.*script uses this through'
script -e 'probe shop.visit { println(missing) }'
check_error "so does a missing variable" 'unable to find .\$missing'

script -l 'shop.*'
check_output "-l sorts and keeps aliases" $'shop.leave\nshop.visit'
script -l 'sh**ve'
check_output "** crosses dots" 'shop.leave'
script -L 'shop.*'
check_output "-L shows the variables that can be used" \
	$'shop.leave name:string\nshop.visit name:string cost:long from_c:long i:long summary:string'
script -l 'shop.nothing'
check_equal "no match is silent" "$STATUS,$OUT,$ERR" "1,,"
script -v -l 'shop.visti'
check_error "but -v says why" 'mismatch \(similar: visit'
