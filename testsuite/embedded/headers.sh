# shellcheck shell=bash
# needs: root host
# @cast reads headers without a compiler, and lays structures out as one does.
require gcc
cat >own.h <<'END'
#pragma once
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>
#include <linux/perf_event.h>
#include <linux/if_ether.h>
typedef enum __attribute__((packed)) { SMALL = 3 } small_t;
#pragma pack(push, 2)
struct squeezed { char a; long b; };
#pragma pack(pop)
typedef struct {
	char first;
	small_t kind;
	struct squeezed squeezed;
	unsigned low : 3, : 0, high : 20;
	long double wide;
	va_list arguments;
	int (*call)(int, ...);
	union { uint16_t half; struct { char x; __aligned_u64 y; }; };
	pthread_mutex_t mutex;
	siginfo_t information;
	char odd;
	struct ethhdr header;
	struct perf_event_attr attributes;
	_Alignas(64) char aligned;
	struct sockaddr_storage addresses[2][3];
	char rest[];
} own_t;
END
members=(kind squeezed.b wide call y mutex information header.h_proto attributes.config2 aligned
	'addresses[1][2].ss_family' rest)
{
	echo '#include "own.h"'
	echo 'int main(void) {'
	printf 'printf("%%ld\\n", (long)&((own_t *)0)[1].%s);\n' "${members[@]}"
	echo '}'
} >offsets.c
gcc -D_GNU_SOURCE -o offsets offsets.c
for member in "${members[@]}"; do
	echo "probe begin { println(&@cast(0, \"own_t\", \"<$PWD/own.h>\")[1]->${member//./->}) }"
done >offsets.stp
run env PATH= "$(command -v stap)" offsets.stp -E 'probe begin(1) { exit() }'
check_output "offsets are gcc's" "$(./offsets)"

run stap -p2 -e 'probe begin { print(&@cast(0, "x", "<./absent.h>")->y) }'
check_error "a missing header is named" "cannot find the header './absent.h'"
