package web

import (
	"slices"
	"sync"
)

// memo keeps the results that were last used. Callers that want the same one share the work.
type memo[T any] struct {
	lock    sync.Mutex
	most    int
	entries []*memoEntry[T]
}

type memoEntry[T any] struct {
	key string
	get func() (T, error)
}

func newMemo[T any](most int) *memo[T] { return &memo[T]{most: most} }

func (m *memo[T]) get(key string, compute func() (T, error)) (T, error) {
	m.lock.Lock()
	entry := &memoEntry[T]{key, sync.OnceValues(compute)}
	if i := slices.IndexFunc(m.entries, func(e *memoEntry[T]) bool { return e.key == key }); i >= 0 {
		entry = m.entries[i]
		m.entries = slices.Delete(m.entries, i, i+1)
	} else if len(m.entries) == m.most {
		m.entries = slices.Delete(m.entries, 0, 1)
	}
	m.entries = append(m.entries, entry)
	m.lock.Unlock()

	value, err := entry.get()
	if err != nil {
		// The user may put it right, and try again.
		m.lock.Lock()
		defer m.lock.Unlock()
		m.entries = slices.DeleteFunc(m.entries, func(e *memoEntry[T]) bool { return e == entry })
	}
	return value, err
}
