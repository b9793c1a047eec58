package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/wasmudf/wasmudf/guests/go/udftest"
)

func TestInTheSandbox(t *testing.T) {
	useThisCheckout(t)

	got, err := udftest.Run[*Event](t, "parse(value)", []*string{
		new(`{"type": "buy", "at": "2024-03-01T13:00:00+01:00", "user_id": 7, "tags": ["sale"]}`),
		nil,
	})
	want := []*Event{
		{Type: "buy", At: time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC), UserID: new(int64(7)), Tags: []string{"sale"}},
		nil,
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}

	// Only the sandbox holds a result to its declared precision.
	_, err = udftest.Run[Item](t, "items(value)", []string{`{"items": [{"quantity": 1000000, "price": 1000000}]}`})
	if err == nil || !strings.Contains(err.Error(), "does not fit decimal128(12, 2)") {
		t.Errorf("got the error %v", err)
	}
}

// useThisCheckout builds the command. A project of your own uses the installed one, and needs no such step.
func useThisCheckout(t *testing.T) {
	if os.Getenv("WASMUDF") != "" {
		return
	}
	dir := t.TempDir()
	if output, err := exec.Command("go", "build", "-o", dir, "../../cmd/wasmudf").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	t.Setenv("WASMUDF", filepath.Join(dir, "wasmudf"))
}
