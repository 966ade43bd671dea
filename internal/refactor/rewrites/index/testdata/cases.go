package cases

import (
	"slices"
	"sort"
	"sync"
)

type user struct {
	name string
	age  int
}

func usersOf(names []string) (users []user) {
	for i, name := range names {
		users = append(users, user{name, i})
	}
	return users
}

func Unique(words []string) (unique []string) {
	for _, word := range words {
		if !slices.Contains(unique, word) { // fix
			unique = append(unique, word)
		}
	}
	return unique
}

func Joined(names, wanted []string) (ages []int) {
	users := usersOf(names)
	for _, name := range wanted {
		for _, u := range users {
			if u.name == name { // fix
				ages = append(ages, u.age)
				break
			}
		}
	}
	return ages
}

func Tallied(words []string) []user {
	counts := []user{{"a", 7}, {"a", 8}}
next:
	for _, word := range words {
		for i := 0; i < len(counts); i++ {
			if counts[i].name == word { // fix
				counts[i].age++
				continue next
			}
		}
		counts = append(counts, user{word, 1})
	}
	return counts
}

func Positions(names, wanted []string) (sum int) {
	users := usersOf(names)
	for _, name := range wanted {
		sum += 2 * slices.IndexFunc(users, func(u user) bool { return u.name == name }) // fix
		users = append(users, user{name: name + "a"})
	}
	return sum
}

func has(list []int, wanted int) bool {
	for _, n := range list {
		if n == wanted { // fix
			return true
		}
	}
	return false
}

func Common(a, b []int) (common int) {
	for _, n := range a {
		if has(b, n) {
			common++
		}
	}
	return common
}

type club struct {
	members []*user // in the order in which they came
}

func (c *club) join(u *user) { c.members = append(c.members, u) }

func (c *club) find(name string) *user {
	for _, member := range c.members {
		if member.name == name { // fix
			return member
		}
	}
	return nil
}

func Members(names []string, wanted string) int {
	var c club
	for i, name := range names {
		c.join(&user{name, i})
	}
	if found := c.find(wanted); found != nil {
		return found.age
	}
	return c.find("a").age
}

var keywords = []string{"a", "b", "key"}

func IsKeyword(word string) bool {
	return slices.Contains(keywords, word) // fix
}

func Once(words []string) bool {
	return slices.Contains(words, words[0]+"a") // refuse: only once
}

func SortedMeanwhile(list, wanted []string) (sum int) {
	for _, word := range wanted {
		sum += slices.Index(list, word) // refuse: sort
		sort.Strings(list)
	}
	return sum
}

func Replaced(list, wanted []string) (sum int) {
	for _, word := range wanted {
		if at := slices.Index(list, word); at >= 0 { // refuse: is replaced
			list[at] = "gone"
		}
	}
	return sum
}

func Shortened(list, wanted []string) (sum int) {
	for _, word := range wanted {
		if slices.Contains(list, word) { // refuse: other than by appending
			list = list[1:]
		}
	}
	return len(list)
}

type pet struct{ title string }

func Renamed(names []string) []pet {
	pets := make([]pet, 3)
	for _, name := range names {
		for i := range pets {
			if pets[i].title == name { // refuse: could go stale
				pets[i].title = "a"
				break
			}
		}
	}
	return pets
}

type shelf struct{ books []string }

func (s *shelf) has(book string) bool {
	return slices.Contains(s.books, book) // refuse: starts with elements
}

func Shelved(books []string) bool { return (&shelf{books: books}).has("a") }

func UnderALock(list, wanted []string) (count int) {
	var mu sync.Mutex
	for _, word := range wanted {
		mu.Lock()
		if slices.Contains(list, word) { // refuse: waits between searches
			count++
		}
		mu.Unlock()
	}
	return count
}

func AllOfThem(list, wanted []string) (count int) {
	for _, word := range wanted {
		for _, other := range list {
			if other == word { // leave
				count++
			}
		}
	}
	return count
}
