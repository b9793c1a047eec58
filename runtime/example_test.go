package runtime_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/wasmudf/wasmudf/runtime"
)

func Example() {
	rt, err := runtime.New(runtime.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = rt.Close() }() // with its tenants and their modules
	acme, err := rt.Tenant("acme", runtime.Limits{Memory: 64 << 20, Timeout: 5 * time.Second})
	if err != nil {
		log.Fatal(err)
	}
	wasm, err := os.ReadFile("../api/abi1.wasm")
	if err != nil {
		log.Fatal(err)
	}
	mod, err := acme.Load(context.Background(), wasm, runtime.WithConfig([]byte("region=eu")))
	if err != nil {
		log.Fatal(err)
	}

	gcd, err := mod.Func("gcd") // package handlers calls it
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(gcd.Spec().EvalType, len(gcd.Spec().Args))
	fmt.Println(acme.Usage().GuestTime > 0)
	// Output:
	// scalar 2
	// true
}

// An error matches its own code, and that code's class.
func ExampleError() {
	rt, err := runtime.New(runtime.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = rt.Close() }()
	tenant, err := rt.Tenant("acme", runtime.Limits{})
	if err != nil {
		log.Fatal(err)
	}
	_, err = tenant.Load(context.Background(), []byte("not a module"))
	fmt.Println(errors.Is(err, runtime.ErrModule), errors.Is(err, runtime.ErrInput), errors.Is(err, runtime.ErrLimit))
	// Output: true true false
}
