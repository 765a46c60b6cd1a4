# shellcheck shell=bash
# needs: root host
# timeout: 300
# postgres-queries.stp counts the statements that a server was sent.
folder=$(find /usr/lib/postgresql -maxdepth 2 -name bin 2>/dev/null | head -n 1)
require "$folder/initdb" "$folder/pgbench" setpriv
as_nobody() { setpriv --reuid nobody --regid nogroup --clear-groups "$@"; }

# A copy, so that no other server gets breakpoints.  It finds its files relative to itself.
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
mkdir -p "$home$folder" "$home/usr/share"
cp "$folder/postgres" "$home$folder"
ln -s "${folder%bin}lib" "$home${folder%bin}lib"
ln -s /usr/share/postgresql "$home/usr/share"
chown nobody "$home"
cd "$home" || exit 1
as_nobody "$folder/initdb" -N -A trust -U owner data >/dev/null 2>&1
as_nobody "$home$folder/postgres" -D data -k "$home" -c listen_addresses= -c fsync=off 2>log &
server=$!
export PGHOST=$home PGUSER=owner PGDATABASE=postgres
wait_for "$folder/pg_isready" -q
postmaster=$(head -n 1 data/postmaster.pid)

stap "$SOURCE/examples/postgres-queries.stp" -x "$postmaster" -E 'probe begin { println("ready") }' -o report &
tracer=$!
wait_for grep -qs ready report
echo 'select 41 + 1;' >script.sql
"$folder/pgbench" -n -f script.sql -c 3 -t 20 >/dev/null
"$folder/pgbench" -n -f script.sql -M prepared -c 2 -t 15 >/dev/null
"$folder/psql" -c 'select 1 / 0' 2>/dev/null
kill -INT $tracer
wait $tracer
kill -INT "$postmaster"
wait $server
OUT=$(<report)
check_match "simple statements" "$OUT" $'\n +60 +[0-9]+ +[0-9]+ +0  select 41 \\+ 1;'
check_match "prepared ones" "$OUT" $'\n +30 +[0-9]+ +[0-9]+ +0  \\(prepared\\)'
check_match "one that fails" "$OUT" ' commits, 1 aborts$'
