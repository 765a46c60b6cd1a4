# shellcheck shell=bash
# needs: stock slow 6.12
# The examples that watch the whole machine, or need kernel functions.

run stap "$SOURCE/examples/file-top.stp" -c 'activities files' 1000
check_match file-top.stp "$OUT" 'activities +1030 +5030 sample'

run stap "$SOURCE/examples/network-top.stp" -c 'activities network tcp udp' 1000
check_match network-top.stp "$OUT" ' activities +2140 +2140'

run stap "$SOURCE/examples/tcp-connections.stp" -c 'activities network tcp'
check_match 'tcp-connections.stp, the client' "$OUT" '127.0.0.2:5000 +127.0.0.1:4000 +[0-9]+ +100 +40'
check_match 'tcp-connections.stp, the server' "$OUT" '127.0.0.1:4000 +127.0.0.2:5000 +[0-9]+ +40 +100'
