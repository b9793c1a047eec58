package pebble_test

import (
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/wasmudf/wasmudf/handlers/state/pebble"
	"github.com/wasmudf/wasmudf/runtime"
)

func ExampleOpen() {
	dir, err := os.MkdirTemp("", "visits")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	store, err := pebble.Open(dir) // for handlers.State.Store
	if err != nil {
		log.Fatal(err)
	}
	_, err = pebble.Open(dir)
	fmt.Println("locked:", errors.Is(err, runtime.ErrState))
	fmt.Println(store.Close())
	// Output:
	// locked: true
	// <nil>
}
