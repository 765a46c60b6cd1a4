// Goroutines whose stacks grow, and that move between threads, while calls are unfinished.
package main

import (
	"runtime"
	"sync"
)

//go:noinline
func descend(left int) int {
	var padding [32]int
	if left == 0 {
		runtime.Gosched()
		return 0
	}
	padding[left%32] = 1
	return descend(left-1) + padding[left%32]
}

//go:noinline
func risky(number int) int {
	if number%2 == 1 {
		panic(number)
	}
	return number
}

//go:noinline
func recovering(number int) (result int) {
	defer func() {
		if recover() != nil {
			result = -1
		}
	}()
	return risky(number)
}

func main() {
	var group sync.WaitGroup
	for number := 0; number < 8; number++ {
		group.Add(1)
		go func(number int) {
			defer group.Done()
			descend(199)
			recovering(number)
		}(number)
	}
	group.Wait()
}
