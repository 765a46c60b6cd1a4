# shellcheck shell=bash
require man groff
# shown PAGE: its words.
shown() {
	LC_ALL=C.UTF-8 MANWIDTH=200 man --warnings -l "$1" 2>&1 | tr -s ' \n' ' '
}

mkdir own
cat >own/shop.stp <<'END'
/**
 * sfunction price - What an item costs
 * @item: its name
 *
 * Description: In cents.
 * .sp is no request, and
 * a path such as C:\new stays as it is.
 */

function price:long(item:string) { return 1 }

function undocumented() { return 2 }

/** A customer has paid.  It sets `total`. */
probe shop.paid, shop.settled = begin { total = 1 }
END
run stap --write-manual pages own
check_equal "a user's tapset gets pages" "$STATUS $(cd pages && echo *)" \
	'0 function::price.3stap probe::shop.paid.3stap probe::shop.settled.3stap tapset::shop.3stap'
check_match "from comments in SystemTap's form, whose text stays text" "$(shown pages/function::price.3stap)" \
	'NAME function::price - What an item costs .*price:long\(item:string\).* item: its name Description: In cents. .sp is no request, and a path such as C:\\new stays'
run stap --print-reference own/shop.stp
check_match "or Markdown" "$OUT" $'probe shop.settled\n```\nA customer has paid. It sets'
run stap --write-manual pages missing.stp
check_error "a missing tapset" 'cannot read missing.stp'

stap --write-manual library
for page in function::execname probe::vfs.read macro::prometheus_dump_array1 stapprobes; do
	check_match "$page" "$(shown "library/$page.3stap")" "^$page\\(3stap\\) .* NAME $page - [A-Za-z]"
done
check_equal "every public function has a page" \
	"$(stap --dump-functions | sed 's/:.*//' | sort -u | while read -r name; do [[ -f library/function::$name.3stap ]] || echo "$name"; done | xargs)" ''
check_equal "the pages have no faults" "$(cat library/tapset::* "$SOURCE"/doc/errors/* | groff -k -man -ww -z -Tutf8 2>&1)" ''
for page in $(grep -rhoE 'man error::[a-z]+\]' "$SOURCE"/{translator,runtime,bpfinterp,tapsets} | sort -u | sed 's/man error:://; s/]//') pass{1..5}; do
	check "error::$page, which messages cite, exists" test -f "$SOURCE/doc/errors/$page.7stap"
done
check_equal "doc/tapset-reference.md is fresh (make tapset-reference)" "$(stap --print-reference)" "$(<"$SOURCE/doc/tapset-reference.md")"
