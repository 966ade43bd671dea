package fixture

import (
	"bytes"
	"fmt"
	"testing"
)

var sink int

func BenchmarkSearches(b *testing.B) {
	d, names, bounds := &directory{users: make([]user, 400)}, make([]string, 400), make([]float64, 400)
	for i := range d.users {
		names[i], bounds[i] = fmt.Sprintf("user%04d", i*7919%10000), float64(i)
		d.users[i] = user{i, names[i], d.first}
		d.first = &d.users[i]
	}
	b.ResetTimer()
	for range b.N {
		for i := range 800 {
			sink += d.byID(i*13%400).id + bucket(bounds, float64(i*13%400))
		}
		for i := range 400 {
			sink += d.linked(i * 13 % 400).id
		}
		for i := range 40 {
			sink += named(d.users, names[i*13%400])
		}
		sink += blocked(names[100:300], names) + joined(d.users, d.users)
	}
}

func BenchmarkScans(b *testing.B) {
	weights, tasks, text := make([]int, 400), make([]task, 400), bytes.Repeat([]byte("x"), 200_000)
	for i := range weights {
		weights[i] = 1 + i%3
	}
	for b.Loop() {
		for i := range tasks {
			tasks[i] = task{due: i * 7919 % 400}
		}
		for i := range 800 {
			sink += pick(weights, i*13%800)
		}
		sink += schedule(tasks) + lineEnd(text)
	}
}

func BenchmarkLookAlikes(b *testing.B) {
	values, numbers, text, rows := make([]float64, 400), make([]int, 400), make([]rune, 200_000), make([][]int, 1000)
	for i := range values {
		values[i], numbers[i] = float64(i*7919%400)+float64(i), i
	}
	for i := 0; i < len(text); i += 100 {
		text[i] = ';'
	}
	for i := range rows {
		rows[i] = make([]int, 200)
		rows[i][0] = -i
	}
	b.ResetTimer()
	for range b.N {
		for i := range 30_000 {
			if amongFew(numbers[:6], i%8) {
				sink++
			}
		}
		for i := range 600 {
			sum, at := sumAndFind(numbers, i)
			sink += sum + at + firstAbove(values, float64(400+i%300))
		}
		sink += touching(values)
		for at := 0; at < len(text); at++ {
			at = nextMark(text, at, ';')
		}
		sink += rowsWith(rows, 1)
	}
}

func BenchmarkWorkOnEach(b *testing.B) {
	odd, runners, rows := make([]int, 400), make([]*task, 400), make([][]int, 400)
	for i := range odd {
		odd[i], runners[i], rows[i] = 3+2*i, &task{due: i * 7919 % 400}, make([]int, 400)
	}
	for b.Loop() {
		sink += race(runners, 400) + likeliest(rows, odd) + tryAll(odd)
	}
}

func BenchmarkTwoTests(b *testing.B) {
	boxes := make([]box, 400)
	for i := range boxes {
		boxes[i] = box{i, i * 7919 % 410, 1}
	}
	for b.Loop() {
		sink += locate(boxes)
	}
}

func BenchmarkMapsAndHelpers(b *testing.B) {
	users, headers, used, now := make([]user, 400), map[string]int{}, map[int]int{}, 0
	for i := range users {
		users[i], headers[fmt.Sprint("Name", i%100)] = user{id: i, name: fmt.Sprint("name", i%100)}, i
	}
	for ; now < 1000; now++ {
		used[now] = now
	}
	for b.Loop() {
		for i := range 40 {
			sink += withID(users, i*10).id
		}
		for i := range 10 {
			sink += header(headers, users[i*7].name)
		}
		now++
		used[now] = now
		evict(used)
		sink += earliest(used)
	}
}
