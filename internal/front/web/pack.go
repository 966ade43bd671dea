package web

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
)

// packed is the answers of a file, with each string, array and object stored once: the same names, lines and
// instructions come up for every metric. Unlike a zipped file, it can still be searched for what it gives away.
// A string within an array or object is the index of a value, in base 36.
type packed struct {
	Answers map[string]string `json:"answers"`
	Values  []json.RawMessage `json:"values"`
	known   map[string]string
}

func newPacked() *packed { return &packed{Answers: map[string]string{}, known: map[string]string{}} }

// add takes JSON that this package encoded, which decodes and encodes without fail.
func (p *packed) add(key string, answer []byte) {
	decoder := json.NewDecoder(bytes.NewReader(answer))
	decoder.UseNumber()
	var value any
	_ = decoder.Decode(&value)
	p.Answers[key], _ = p.store(value).(string)
}

func (p *packed) store(value any) any {
	switch value := value.(type) {
	case string:
	case []any:
		for i, item := range value {
			value[i] = p.store(item)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			value[name] = p.store(value[name])
		}
	default:
		return value
	}
	encoded, _ := json.Marshal(value)
	index, ok := p.known[string(encoded)]
	if !ok {
		index = strconv.FormatInt(int64(len(p.Values)), 36)
		p.known[string(encoded)], p.Values = index, append(p.Values, encoded)
	}
	return index
}
