/* A library to load late.  The two plain forms have the same layout, and differ in one name. */
// build libplugin-one.so: -O2 -g -shared -fPIC -DINNER=inner_one
// build libplugin-two.so: -O2 -g -shared -fPIC -DINNER=inner_two
// build libplugin-debug-frame.so: -O2 -g -gz -shared -fPIC -DINNER=inner_debug -fno-asynchronous-unwind-tables
// build libplugin-pointers.so: -O2 -shared -fPIC -DINNER=inner_pointers -fno-asynchronous-unwind-tables -fno-omit-frame-pointer
// build libplugin-bare.so: -O2 -shared -fPIC -DINNER=inner_bare -fno-asynchronous-unwind-tables -fcf-protection=none
void plugin_call(void (*callback)(long), long argument);

static __attribute__((noipa)) void INNER(void (*callback)(long), long argument)
{
	volatile char space[200];
	space[0] = 0;
	callback(argument);
	space[1] = space[0];
}

void plugin_call(void (*callback)(long), long argument)
{
	INNER(callback, argument);
	__asm__ volatile("");
}
