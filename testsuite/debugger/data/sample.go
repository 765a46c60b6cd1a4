// The kinds of code that an optimizer rearranges.
package main

var sink int64
var size = 13
var table [64]int

//go:noinline
func note(amount int) {
	sink += int64(amount)
}

func clamp(value int, most int) int {
	if value > most {
		sink += int64(value)
		return most
	}
	sink -= 3
	return value
}

func touch(index int) {
	sink = sink*3 + int64(index)
}

//go:noinline
func rounds(count int, isOdd bool) int {
	total := 0
	for index := 0; index < count; index++ {
		twice := index * 2
		note(twice)
		total += table[index]
		if isOdd {
			touch(index)
		}
	}
	return total
}

//go:noinline
func dispatch(code int) int {
	result := 0
	switch code {
	case 0:
		note(10)
	case 1:
		result = clamp(size, 20)
	case 2, 3:
		result = clamp(size*2, 20) + clamp(code, 2)
	default:
		touch(code)
	}
	note(result)
	return result
}

//go:noinline
func recurse(depth int) int {
	var room [400]int
	if depth < 2 {
		return size
	}
	room[depth] = recurse(depth - 1)
	note(room[depth])
	return room[size] + depth
}

func main() {
	note(size)
	for turn := 0; turn < size/2; turn++ {
		note(rounds(turn, turn%2 == 1))
		note(dispatch(turn))
		note(recurse(turn * 3))
	}
}
