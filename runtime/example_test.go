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

// One machine compiles a module, and others like it load the result.
func ExampleTenant_LoadCompiled() {
	newTenant := func() (*runtime.Runtime, *runtime.Tenant) {
		rt, err := runtime.New(runtime.Config{})
		if err != nil {
			log.Fatal(err)
		}
		tenant, err := rt.Tenant("acme", runtime.Limits{})
		if err != nil {
			log.Fatal(err)
		}
		return rt, tenant
	}
	wasm, err := os.ReadFile("../api/abi1.wasm")
	if err != nil {
		log.Fatal(err)
	}
	here, builder := newTenant()
	defer func() { _ = here.Close() }()
	form, err := builder.Compile(context.Background(), wasm)
	if err != nil {
		log.Fatal(err)
	}

	// form is machine code: keep it where no tenant can write.
	there, worker := newTenant()
	defer func() { _ = there.Close() }()
	mod, err := worker.LoadCompiled(context.Background(), form)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(mod.Manifest().Functions), "functions, compiled here for", worker.Usage().CompileTime)
	// Output: 20 functions, compiled here for 0s
}

// Runtimes that use the command's cache share its compiled code, and each other's.
func ExampleUserCacheDir() {
	// The variable keeps this example out of your own cache.
	dir, err := os.MkdirTemp("", "cache")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.Setenv("WASMUDF_CACHE", dir); err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.Unsetenv("WASMUDF_CACHE") }()

	wasm, err := os.ReadFile("../api/abi1.wasm")
	if err != nil {
		log.Fatal(err)
	}
	for range 2 {
		rt, err := runtime.New(runtime.Config{CacheDir: runtime.UserCacheDir()})
		if err != nil {
			log.Fatal(err)
		}
		tenant, err := rt.Tenant("acme", runtime.Limits{})
		if err != nil {
			log.Fatal(err)
		}
		if _, err := tenant.Load(context.Background(), wasm); err != nil {
			log.Fatal(err)
		}
		fmt.Println("compiled:", tenant.Usage().CompileTime > 0)
		_ = rt.Close()
	}
	// Output:
	// compiled: true
	// compiled: false
}
