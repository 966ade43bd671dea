package testing

// honeDumpHeap runs before a round. Its result runs after.
func honeDumpHeap(order honeOrder) func(*honeObject) { return nil }
