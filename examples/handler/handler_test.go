package handler

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestWelcomeGreetsByName(t *testing.T) {
	recorder := httptest.NewRecorder()
	Welcome(recorder, httptest.NewRequest(http.MethodGet, "/?name=Gopher", nil))
	if body := recorder.Body.String(); !strings.HasPrefix(body, "Welcome to the shop, Gopher. You are visitor number ") {
		t.Errorf("body = %q", body)
	}
}

func BenchmarkWelcome(b *testing.B) {
	request := httptest.NewRequest(http.MethodGet, "/?name=Gopher", nil)
	for b.Loop() {
		Welcome(httptest.NewRecorder(), request)
	}
}

func BenchmarkWelcomeParallel(b *testing.B) {
	b.RunParallel(func(pb *testing.PB) {
		request := httptest.NewRequest(http.MethodGet, "/?name=Gopher", nil)
		for pb.Next() {
			Welcome(httptest.NewRecorder(), request)
		}
	})
}
