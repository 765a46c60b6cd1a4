// goroutines SCENE: calls mark() at the end of known call chains.
//
//	traced  prints Go's own traceback for each call
//	spin    keeps to one chain for a while
//	foreign goes through C
//	grow    outgrows its stack
//	fault   panics at a null pointer, and recovers
//
// build goroutines: -trimpath
// build goroutines-stripped: -trimpath -ldflags='-s -w'
// build goroutines-moved: -trimpath -buildmode=pie -ldflags='-s -w'
package main

/*
void calledBack(void);
static __attribute__((noinline)) void inC(void) { calledBack(); __asm__ volatile(""); }
*/
import "C"
import (
	"fmt"
	"os"
	"path"
	"runtime"
	"time"
)

var sink int

//go:noinline
func mark() {}

func traced() {
	addresses := make([]uintptr, 32)
	mark()
	frames := runtime.CallersFrames(addresses[:runtime.Callers(2, addresses)])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		fmt.Fprintf(os.Stderr, "%s %s:%d\n", frame.Function, path.Base(frame.File), frame.Line)
	}
}

func spin() {
	for start := time.Now(); time.Since(start) < time.Second; {
		for round := 0; round < 2000; round++ {
			sink += round
		}
	}
}

//go:noinline
func inner(work func()) { work() }

func inlined(work func()) { inner(work) }

//go:noinline
func outer(work func()) { inlined(work) }

//export calledBack
func calledBack() { inner(mark) }

//go:noinline
func deep(depth int) int {
	var room [4096]int
	room[sink] = depth
	return room[sink+1]
}

var nowhere *int

//go:noinline
func load() { sink = *nowhere }

func fault() {
	defer func() { mark(); recover() }()
	load()
}

func main() {
	switch os.Args[1] {
	case "traced":
		outer(traced)
	case "spin":
		outer(spin)
	case "grow":
		outer(func() { sink = deep(1) })
	case "fault":
		outer(fault)
	case "foreign":
		outer(func() { C.inC() })
	}
}
