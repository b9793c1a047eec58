package enrich

import (
	"reflect"
	"strings"
	"testing"

	"github.com/wasmudf/wasmudf/guests/go/udftest"
)

func TestClient(t *testing.T) {
	agents := []string{"CornerShop/4.2 (Android 14)", "curl/8.5.0"}
	got, err := udftest.Run[Software](t, "client(value)", agents, udftest.File("agents.yaml", "agents.yaml"))
	want := []Software{{"Shop app", new("4.2"), "Android"}, {"Other", nil, "Other"}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestRulesMustBeGranted(t *testing.T) {
	_, err := udftest.Run[Software](t, "client(value)", []string{"curl/8.5.0"})
	if err == nil || !strings.Contains(err.Error(), "open agents.yaml") {
		t.Errorf("got the error %v", err)
	}
}
