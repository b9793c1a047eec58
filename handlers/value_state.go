package handlers

import (
	"bytes"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/chunk"
	"github.com/wasmudf/wasmudf/internal/keys"
)

// valueState keeps value variables in memory for one run.
type valueState struct {
	run    *guestRun
	groups *chunk.Chunk
	encode keys.Encoder
	values map[valueKey][]byte
}

type valueKey struct {
	key      string
	variable uint32
}

func (s *valueState) locate(group uint64, variable uint32) (valueKey, error) {
	c := s.run.call
	if s.groups == nil || group < s.groups.FirstGroup || group >= s.groups.EndGroup() {
		return valueKey{}, c.broke("it used the state of group %d, which is not in its batch", group)
	}
	if int(variable) >= len(c.spec.State) || c.spec.State[variable].Kind != abi.ValueVariable {
		return valueKey{}, c.broke("it used variable %d, which is no value variable", variable)
	}
	return valueKey{string(s.encode(nil, int(group-s.groups.FirstGroup))), variable}, nil
}

func (s *valueState) Get(group uint64, variable uint32, _, buf []byte) (int32, error) {
	key, err := s.locate(group, variable)
	value, ok := s.values[key]
	if err != nil || !ok {
		return -1, err
	}
	if len(value) <= len(buf) {
		copy(buf, value)
	}
	return int32(len(value)), nil
}

func (s *valueState) Put(group uint64, variable uint32, _, value []byte) error {
	key, err := s.locate(group, variable)
	if err == nil {
		s.values[key] = bytes.Clone(value)
	}
	return err
}

func (s *valueState) Delete(group uint64, variable uint32, _ []byte) error {
	key, err := s.locate(group, variable)
	if err == nil {
		delete(s.values, key)
	}
	return err
}

func (s *valueState) unsupported() error {
	return s.run.call.usage("this host has value state only: no lists, maps or timers")
}

func (s *valueState) Scan(uint64, uint32, []byte, []byte) (int32, error) { return 0, s.unsupported() }
func (s *valueState) SetTimer(uint64, int64) error                       { return s.unsupported() }
func (s *valueState) DeleteTimer(uint64, int64) error                    { return s.unsupported() }
func (s *valueState) ListTimers(uint64, []byte) (int32, error)           { return 0, s.unsupported() }
