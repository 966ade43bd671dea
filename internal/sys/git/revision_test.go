package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/hone/hone/internal/testenv"
)

// A second checkout is the oracle: by any path, the working tree with the revision's files must read as that does.
func TestARevisionReadsAsItsCheckoutThroughLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("this makes links with a shell")
	}
	testenv.Tool(t, "git")
	const layout = `git init -q; mkdir -p v1/deep v2 plain; echo 1 >v1/a; echo old >v1/old; echo d >v1/deep/a; echo 2 >v2/a; echo new >v2/new; echo p >plain/a
		ln -s v1 impl; ln -s impl chain; ln -s ../impl/a plain/file; ln -s .. plain/up; ln -s loop loop; ln -s "$PWD/../outside" far
		git add -A; git -c user.name=test -c user.email=test@example.com commit -qm first; git clone -q . ../checkout`
	for name, edit := range map[string]string{
		"nothing":                    "touch v1/a; rm impl; ln -s v1 impl",
		"a link points elsewhere":    "rm impl; ln -s v2 impl",
		"and that is staged":         "rm impl; ln -s v2 impl; git add -A",
		"and its old target is gone": "rm -r impl v1; ln -s v2 impl",
		"a link is gone":             "rm impl",
		"a target is edited":         "echo x >v1/a; echo x >v1/new; rm v1/old v1/deep/a",
		"a link is now a folder":     "rm impl; cp -r v2 impl",
		"a folder is now a link":     "rm -r v1; ln -s v2 v1",
		"a link is now a file":       "rm plain/file; echo x >plain/file",
		"a file is now a link":       "rm v1/a; ln -s ../v2/a v1/a",
		"a link led outside":         "rm far; ln -s v2 far",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			top := testenv.WriteFiles(t, t.TempDir(), "outside/a", "far", "work/README", "")
			work := filepath.Join(top, "work")
			shell := exec.Command("sh", "-ec", layout+"; ln -s work ../alias; ln -s work/plain ../inner; "+edit)
			shell.Dir = work
			if out, err := shell.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			for spelled, inCheckout := range map[string]string{"work": "checkout", "alias": "checkout", "inner": "checkout/plain"} {
				r, err := Read(t.Context(), filepath.Join(top, spelled), "HEAD")
				if err != nil {
					t.Fatal(err)
				}
				if name == "nothing" && len(r.Files) > 0 {
					t.Errorf("these differ: %q", r.Files)
				}
				for dir := range strings.FieldsSeq(". v1 v2 impl impl/deep chain plain plain/up/impl up/impl far loop") {
					for file := range strings.FieldsSeq("a old new file") {
						path := filepath.Join(top, spelled, dir, file)
						got, replaced := r.Files[path]
						if !replaced {
							got, _ = os.ReadFile(path)
						}
						if want, _ := os.ReadFile(filepath.Join(top, inCheckout, dir, file)); string(got) != string(want) {
							t.Errorf("%s/%s/%s has %q, want %q", spelled, dir, file, got, want)
						}
					}
				}
			}
		})
	}
}
