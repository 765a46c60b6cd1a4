/* SystemTap's own names
 *
 * translator/c/prelude.h says how these files are laid out.  They are built on:
 *
 *   __text                       a string of the script's; it converts to and from `char *`
 *   __script(TYPE, "name", ...)  calls a tapset function or an intrinsic
 *   __format(format, ...)        a __text; __kernel_format has the kernel's %p, and __print prints
 *   __copy(to, from, size, how)  into the function's own memory, from a pointer or a __text
 *   __either(first, second...)   the first expression that this kernel's types allow
 *   __checked(place)             its value; a fault goes to the label deref_fault, if there is one
 *   __release(name, takers...)   refuses NAME unless the function also names one of TAKERS
 *   __set_result(value)          gives STAP_RETVALUE a number or a string
 *
 * CONTEXT->x calls __context_x, the format %pX calls __format_pX, and a member x that a structure
 * lacks stands for __member_x. */
#define __text __typeof__(__format(""))

/* How __copy copies.  It gives the length of a text with its NUL, or else 0; or a negative errno. */
#define __COPY_BYTES 0
#define __COPY_TEXT 1
#define __COPY_USER 2
#define __COPY_QUIETLY 4

static void __fail(__text message) { __script(void, "__builtin_error", message); }
static void __warn(__text message) { __script(void, "__builtin_warn", message); }
static long __text_length(__text text) { return __script(long, "__builtin_measure", text); }
static __text __text_at(const char *text, long most)
{
	return __script(__text, "__builtin_read_kernel_text", text, most);
}
static int __put_text(char *to, size_t size, __text text)
{
	__copy(to, text, size, __COPY_TEXT);
	return __text_length(text);
}
static int __append_text(char *to, size_t size, __text text)
{
	long copied = __copy(to, text, size, __COPY_TEXT);
	return copied ? copied - 1 : 0;
}
static void __raise_last_error(const char *message)
{
	if (message)
		__fail(message);
}

#define STAP_RETURN(...) do { __set_result(__VA_ARGS__); return; } while (0)
#define STAP_PRINTF(...) __print(__VA_ARGS__)
#define STAP_ERROR(...) __fail(__format(__VA_ARGS__))
#define STAP_VERSION(major, minor) (((major) << 8) + (minor))
#define STAP_COMPAT_VERSION (STAP_VERSION(5, 4))

#define _stp_printf(...) __print(__VA_ARGS__)
#define _stp_print(text) __print("%s", text)
#define _stp_print_char(character) __print("%c", character)
#define _stp_print_flush() ((void)0)
#define _stp_snprintf(to, size, ...) __put_text(to, size, __format(__VA_ARGS__))
#define _stp_warn(...) __warn(__without_newline(__format(__VA_ARGS__)))
#define _stp_error(...) __fail(__without_newline(__format(__VA_ARGS__)))
#define _stp_softerror(...) _stp_warn(__VA_ARGS__)
static __text __without_newline(__text text)
{
	long last = __text_length(text) - 1;
	if (__script(long, "__builtin_byte_at", text, last) != '\n')
		return text;
	return __script(__text, "__builtin_slice", text, 0, last);
}
static void _stp_exit(void) { __script(void, "exit"); }
static long __target(void) { return __script(long, "target"); }
#define _stp_target (__target())
static long __own_pid(void) { return __script(long, "stp_pid"); }
#define _stp_pid (__own_pid())
static s64 _stp_gettimeofday_ns(void) { return ktime_get_real_ns(); }
static long _stp_strncpy_from_user(char *to, const char *from, long most)
{
	return strncpy_from_user(to, from, most);
}
#define _stp_copy_from_user(to, from, size) copy_from_user(to, from, size)
#define _stp_read_address(variable, pointer, segment) \
	copy_from_user(&(variable), (const void *)(pointer), sizeof(variable))
#define _stp_div64(error, dividend, divisor) ((s64)(dividend) / (s64)(divisor))
#define _stp_mod64(error, dividend, divisor) ((s64)(dividend) % (s64)(divisor))
static int _stp_is_compat_task(void) { return __script(long, "__builtin_in_compat_syscall"); }
static struct pt_regs *_stp_current_pt_regs(void) { return task_pt_regs(current); }

/* Checked reads */
#define kread(pointer) __checked(*(pointer))
#define __unsigned_of(size) __typeof__(__builtin_choose_expr((size) == 1, (u8)0, \
	__builtin_choose_expr((size) == 2, (u16)0, __builtin_choose_expr((size) == 4, (u32)0, (u64)0))))
#define kderef(size, address) ((long)__checked(*(__unsigned_of(size) *)(address)))
#define deref(size, address) kderef(size, address)
#define uread(pointer) ((__typeof__(*(pointer)))__read_user(pointer, sizeof(*(pointer))))
#define uderef(size, address) __read_user((const void *)(address), size)
static long __read_user(const void *address, long size)
{
	return __script(long, "__builtin_read_user", address, size);
}
#define kderef_string(to, address, size) __read_text(to, (const char *)(address), size)
#define deref_string(to, address, size) kderef_string(to, address, size)
static char *__read_text(char *to, const char *from, size_t size)
{
	__copy(to, from, size, __COPY_TEXT);
	return to;
}
#define kderef_buffer(to, address, size) __read_buffer(to, (const void *)(address), size)
/* Without a destination, it only tests that the bytes can be read. */
#define __read_buffer(to, from, size) \
	__builtin_choose_expr(__builtin_constant_p(to), __test_bytes(from, size), memcpy(to, from, size))
static void __test_bytes(const char *from, size_t size)
{
	char byte;
	if (size && (copy_from_kernel_nofault(&byte, from, 1) ||
		     copy_from_kernel_nofault(&byte, from + size - 1, 1)))
		STAP_ERROR("read fault [man error::fault] at %p", from);
}
#define kwrite(pointer, value) (*(pointer) = (value))
#define store_kderef(size, address, value) (*(__unsigned_of(size) *)(address) = (value))
#define store_deref(size, address, value) store_kderef(size, address, value)
#define uwrite(pointer, value) ((void)put_user(value, pointer))
#define store_uderef(size, address, value) uwrite((__unsigned_of(size) *)(address), value)
#define CATCH_DEREF_FAULT() ((void)0)

/* The members of CONTEXT */
static __text __context_probe_point(void) { return __script(__text, "pp"); }
static __text __context_probe_name(void) { return __script(__text, "pn"); }
static int __context_user_mode_p(void) { return __script(long, "user_mode"); }
static struct pt_regs *__context_regs(void)
{
	if (!__script(long, "__builtin_has_registers"))
		return NULL;
	return __script(struct pt_regs *, "__builtin_context_address");
}
static struct pt_regs *__context_kregs(void) { return __context_user_mode_p() ? NULL : __context_regs(); }
static struct pt_regs *__context_uregs(void) { return __context_user_mode_p() ? __context_regs() : NULL; }
#define REG_IP(registers) instruction_pointer(registers)
#define REG_SP(registers) kernel_stack_pointer(registers)

/* Formats */
static __text __format_s(const char *text, int most)
{
	if ((unsigned long)text < PAGE_SIZE)
		text = text ? "(efault)" : "(null)";
	return __text_at(text, most < 0 ? INT_MAX : most);
}
static __text __format_without_values(__text text)
{
	if (__script(long, "__builtin_search", text, "%") >= 0)
		__fail("a format with conversions must be a string literal");
	return text;
}
static __text __format_p(const void *pointer) { return __format("%016lx", pointer); }
static __text __format_px(const void *pointer) { return __format_p(pointer); }
static __text __format_pK(const void *pointer) { return __format_p(pointer); }
static __text __format_pa(const u64 *address) { return __format("0x%016lx", *address); }
static __text __format_ps(const void *code) { return __script(__text, "symname", code); }
static __text __format_pf(const void *code) { return __format_ps(code); }
static __text __format_pS(const void *code) { return __script(__text, "symdata", code); }
static __text __format_pF(const void *code) { return __format_pS(code); }
static __text __format_pd(const struct dentry *dentry) { return __format("%s", dentry->d_name.name); }
static __text __format_pD(const struct file *file) { return __format_pd(file->f_path.dentry); }
static __text __format_pI4(const u8 *bytes)
{
	return __format("%d.%d.%d.%d", bytes[0], bytes[1], bytes[2], bytes[3]);
}
static __text __format_pI4h(const u8 *bytes)
{
	return __format("%d.%d.%d.%d", bytes[3], bytes[2], bytes[1], bytes[0]);
}
static __text __format_pi4(const u8 *bytes)
{
	return __format("%03d.%03d.%03d.%03d", bytes[0], bytes[1], bytes[2], bytes[3]);
}
static __text __format_pI6(const u16 *groups)
{
	return __format("%04x:%04x:%04x:%04x:%04x:%04x:%04x:%04x", ntohs(groups[0]), ntohs(groups[1]),
			ntohs(groups[2]), ntohs(groups[3]), ntohs(groups[4]), ntohs(groups[5]),
			ntohs(groups[6]), ntohs(groups[7]));
}
static __text __format_pi6(const u64 *halves)
{
	return __format("%016lx%016lx", be64_to_cpu(halves[0]), be64_to_cpu(halves[1]));
}
/* By RFC 5952: the first of the longest runs of two or more zero groups is left out. */
static __text __format_pI6c(const u16 *groups)
{
	const u32 *words = (const u32 *)groups;
	bool ends_in_ipv4 = (!words[0] && !words[1] && words[2] == htonl(0xffff)) ||
			    (words[2] | htonl(0x02000000)) == htonl(0x02005efe);
	int count = ends_in_ipv4 ? 6 : 8, start = -1, longest = 1;
	for (int index = 0, run = 0; index < count; index++) {
		run = groups[index] ? 0 : run + 1;
		if (run > longest) {
			longest = run;
			start = index + 1 - run;
		}
	}
	__text text = "";
	bool needs_colon = false;
	for (int index = 0; index < count; index++) {
		if (index == start) {
			text = __format("%s::", text);
			index += longest - 1;
		} else {
			text = __format("%s%s%x", text, (__text)(needs_colon ? ":" : ""), ntohs(groups[index]));
		}
		needs_colon = start < 0 || index != start + longest - 1;
	}
	if (ends_in_ipv4)
		text = __format("%s%s%pI4", text, (__text)(needs_colon ? ":" : ""), words + 3);
	return text;
}
static __text __format_pISc(const struct sockaddr_in6 *address)
{
	return address->sin6_family == AF_INET6 ? __format_pI6c((void *)&address->sin6_addr) : __format_pI4((void *)address + 4);
}
static __text __format_pISpc(const struct sockaddr_in6 *address)
{
	__text text = __format_pISc(address);
	int port = ntohs(address->sin6_port);
	return address->sin6_family == AF_INET6 ? __format("[%s]:%d", text, port) : __format("%s:%d", text, port);
}
static __text __format_pM(const u8 *bytes)
{
	return __format("%02x:%02x:%02x:%02x:%02x:%02x", bytes[0], bytes[1], bytes[2], bytes[3], bytes[4],
			bytes[5]);
}
static __text __format_pm(const u8 *bytes)
{
	return __format("%02x%02x%02x%02x%02x%02x", bytes[0], bytes[1], bytes[2], bytes[3], bytes[4],
			bytes[5]);
}
