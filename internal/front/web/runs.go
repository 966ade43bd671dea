package web

import (
	"fmt"
	"hash/crc32"
	"net/url"

	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/front/render"
)

func (s *Site) runs(url.Values) (any, error) {
	kept, err := store.Locate(s.Loader.Dir)
	if err != nil {
		return nil, err
	}
	return render.NewRuns(kept)
}

// stamp changes when a run is stored, named or removed. It is cheap enough for the page to keep asking.
func (s *Site) stamp(url.Values) (any, error) {
	kept, err := store.Locate(s.Loader.Dir)
	if err != nil {
		return nil, err
	}
	numbers, err := kept.Numbers()
	if err != nil {
		return nil, err
	}
	names, err := kept.Names()
	return map[string]uint32{"stamp": crc32.ChecksumIEEE(fmt.Append(nil, numbers, names))}, err
}
