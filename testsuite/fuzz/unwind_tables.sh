# shellcheck shell=bash
# Small libraries, so that most changes land in a table.
small=(-O2 -shared -fPIC -nostdlib -DINNER=inner '-Wl,-z,noseparate-code,-z,max-page-size=16,--build-id=none')
plugin=$SOURCE/testsuite/workloads/stacks/libplugin.c
gcc "${small[@]}" -o plain "$plugin"
gcc "${small[@]}" -o debug-frame -g -fno-asynchronous-unwind-tables "$plugin"
gcc "${small[@]}" -o pointers -fno-asynchronous-unwind-tables -fno-omit-frame-pointer "$plugin"
gcc "${small[@]}" -s -o walks "$SOURCE/testsuite/workloads/stacks/walks.c"
