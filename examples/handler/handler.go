// Package handler is an HTTP handler that greets visitors and counts them. It is slow
// on purpose, and its counter has a race. hone check finds that, and hone bench what else to change.
package handler

import (
	"fmt"
	"net/http"
	"regexp"
)

var visitors int

// Welcome greets the visitor that the query names.
func Welcome(w http.ResponseWriter, r *http.Request) {
	name := r.FormValue("name")
	if valid, _ := regexp.MatchString(`^[A-Za-z][A-Za-z .'-]{0,30}$`, name); !valid {
		http.Error(w, "that is not a name", http.StatusBadRequest)
		return
	}
	visitors++
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = w.Write([]byte("Welcome to the shop, " + name + ". You are visitor number " + fmt.Sprint(visitors) + ".\n"))
}
