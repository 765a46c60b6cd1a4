/* A library with a global that its user copies, a static and a thread-local. */
// build libplugin.so: -O2 -g -shared -fPIC
int plugin_add(int amount);

int plugin_total = 100;
static volatile int plugin_calls;
__thread int plugin_last = -1;

int plugin_add(int amount)
{
	plugin_calls++;
	plugin_last = amount;
	return plugin_total += amount;
}
