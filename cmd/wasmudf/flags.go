package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wasmudf/wasmudf/handlers"
)

// choice is a flag that takes one of a few words.
type choice[T ~string] struct {
	value   *T
	allowed []T
}

func oneOf[T ~string](value *T, allowed ...T) choice[T] { return choice[T]{value, allowed} }

func (c choice[T]) String() string { return string(*c.value) }

func (c choice[T]) Type() string { return strings.Join(c.words(), "|") }

func (c choice[T]) Set(text string) error {
	if !slices.Contains(c.allowed, T(text)) {
		return fmt.Errorf("it must be one of %s", strings.Join(c.words(), ", "))
	}
	*c.value = T(text)
	return nil
}

func (c choice[T]) words() []string {
	words := make([]string, len(c.allowed))
	for i, word := range c.allowed {
		words[i] = string(word)
	}
	return words
}

// The flags below are positive, and zero if not given: the library then takes its default.

type count int

func (c *count) String() string { return strconv.Itoa(int(*c)) }
func (c *count) Type() string   { return "N" }

func (c *count) Set(text string) error {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 1 {
		return errors.New("it must be a whole number from 1 to 2147483647")
	}
	*c = count(n)
	return nil
}

type duration time.Duration

func (d *duration) Type() string { return "DURATION" }

func (d *duration) String() string {
	if *d == 0 {
		return "" // or the help would give it as the default
	}
	return time.Duration(*d).String()
}

func (d *duration) Set(text string) error {
	v, err := time.ParseDuration(text)
	if err != nil || v <= 0 {
		return errors.New("it must be a time above zero, such as 500ms or 2m")
	}
	*d = duration(v)
	return nil
}

type byteSize int64

var (
	sizePattern = regexp.MustCompile(`^(\d+(?:\.\d+)?) *([a-z]*)$`)
	sizeUnits   = map[string]float64{
		"": 1, "b": 1,
		"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
		"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40,
		"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
	}
)

func (s *byteSize) String() string { return strconv.FormatInt(int64(*s), 10) }
func (s *byteSize) Type() string   { return "SIZE" }

func (s *byteSize) Set(text string) error {
	if match := sizePattern.FindStringSubmatch(strings.ToLower(text)); match != nil {
		number, _ := strconv.ParseFloat(match[1], 64)
		if size := number * sizeUnits[match[2]]; size >= 1 && size < 1<<62 {
			*s = byteSize(size)
			return nil
		}
	}
	return errors.New("it must be a size above zero, such as 256MiB or 1GiB")
}

// frame is nil if not given.
type frame struct{ *handlers.Frame }

func (f *frame) String() string { return "" }
func (f *frame) Type() string   { return "FROM:TO" }

func (f *frame) Set(text string) error {
	offset := func(text string, unbounded int64) (int64, error) {
		if text == "unbounded" {
			return unbounded, nil
		}
		return strconv.ParseInt(text, 10, 64)
	}
	fromText, toText, _ := strings.Cut(text, ":")
	from, fromErr := offset(fromText, handlers.UnboundedPreceding)
	to, toErr := offset(toText, handlers.UnboundedFollowing)
	if fromErr != nil || toErr != nil {
		return errors.New(`it must be two offsets from the row, each a whole number or "unbounded", such as -2:0`)
	}
	f.Frame = &handlers.Frame{From: from, To: to}
	return nil
}
