package handlers

import (
	"testing"

	"github.com/wasmudf/wasmudf/abi"
)

func TestSecondHandlerIsRefused(t *testing.T) {
	r, first := registry{}, &handler{evalType: abi.Scalar}
	if err := r.add(first); err != nil {
		t.Fatal(err)
	}
	err := r.add(&handler{evalType: abi.Scalar})
	if err == nil || err.Error() != "eval type scalar already has a handler" || r[abi.Scalar] != first {
		t.Fatalf("got %v, and the first handler kept: %v", err, r[abi.Scalar] == first)
	}
}
