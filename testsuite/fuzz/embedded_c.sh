# shellcheck shell=bash
PYTHONPATH=$SOURCE/testsuite/generated python3 -B - <<'END'
import os, re, embedded_c
for seed in range(5):
    program = embedded_c.Program(seed)
    with open(f"generated{seed}", "w") as file:
        file.write("#define TWICE(o, x) ((x) o (x))\n" + "\n".join(program.top) + "%}" + program.body)
for name in "interface.body", "strings.body", "errors.sh":
    with open(f"{os.environ['SOURCE']}/testsuite/embedded/{name}") as file:
        text = file.read()
    for index, code in enumerate(re.findall(r"(?s)%\{(.*?)%\}", text) + re.findall(r"(?m)^(.*;)@", text)):
        with open(f"{name}{index}", "w") as file:
            file.write(re.sub(r"STAP_ARG_\w\w+|#include.*", "STAP_ARG_s", code))
END
cat >macros <<'END'
#define P(a, ...) a##__VA_ARGS__ #a, ##__VA_ARGS__
#if defined(P) && 1 << 3 > 2u
#pragma pack(push, 2)
typedef struct s { int a:3, :0; union { char c[3]; long l; }; } __attribute__((aligned(16))) t;
#elif 0
#endif
static t x[] = { [1 ... 2] = { .c = "ab" } }; enum e { A = -1, B };
%} t y = x[STAP_ARG_n]; __auto_type p = &y; STAP_GLOBAL_SET_s(p->c, min(sizeof(t), B));
END
