//go:build wasip1

package glue

// Pages double in size, so that a loop which stops early has read little.
const (
	firstPage = 512
	maxPage   = 32 << 10
)

// scan is a cursor over the entries of a list or map, which it reads a page at a time.
type scan struct {
	// key and value are the current entry, and are valid until the next step.
	key, value []byte

	variable *variable
	group    int64
	page     Decoder
	size     int    // of the next page
	after    []byte // a copy of key, which the next page overwrites
}

// open returns a cursor that stands on a key, or before the first entry if that is empty.
func (v *variable) open(key []byte) *scan {
	var s *scan
	if n := len(v.spare); n > 0 {
		s, v.spare = v.spare[n-1], v.spare[:n-1]
	} else {
		s = &scan{variable: v}
	}
	s.after = append(s.after[:0], key...)
	s.key, s.group, s.size, s.page.at = s.after, v.call.Place, firstPage, len(s.page.data)
	return s
}

func (s *scan) close() { s.variable.spare = append(s.variable.spare, s) }

// next moves to the next entry. A cursor that outlives its key's turn has none.
func (s *scan) next() bool {
	if s.group != s.variable.call.Place || s.page.at == len(s.page.data) && !s.fetch() {
		return false
	}
	s.key = s.page.take(s.page.Count())
	s.value = s.page.take(s.page.Count())
	return true
}

func (s *scan) fetch() bool {
	s.after = append(s.after[:0], s.key...)
	for {
		if cap(s.page.data) < s.size {
			s.page.data = heapBytes(s.size)
		}
		page := s.page.data[:s.size]
		n := int(hostStateScan(s.group, s.variable.index, addrOfSlice(s.after), int32(len(s.after)), addrOfSlice(page), int32(len(page))))
		if n >= 0 {
			s.page.data, s.page.at, s.size = page[:n], 0, max(s.size, min(2*s.size, maxPage))
			return n > 0
		}
		s.size = -n
	}
}

// forget drops what was read ahead, after a change. More changes are likely, so the next page has
// room for about one entry.
func (s *scan) forget() {
	const lengths = 8
	s.page.at, s.size = len(s.page.data), (lengths+len(s.key)+len(s.value))*3/2
}
