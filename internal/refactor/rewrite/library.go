package rewrite

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

func oneOf(word, words string) bool { return slices.Contains(strings.Fields(words), word) }

// library says whether a function of the standard library is known to keep no reference to an
// argument, or to its receiver if argument is negative, other than in what it returns.
func (f *flow) library(call *ast.CallExpr, fn *types.Func, argument int) (isKnown, returnsIt bool) {
	if fn.Pkg() == nil {
		return false, false
	}
	if f.trustsWriters && fn.Name() == "Write" && argument == 0 && fn.Signature().Recv() != nil {
		return true, false
	}
	pkg, receiver := fn.Pkg().Path(), ""
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && fn.Signature().Recv() != nil {
		receiver = typeName(fn.Signature().Recv().Type())
		if types.IsInterface(fn.Signature().Recv().Type()) {
			// What stands behind an interface is unknown, unless it plainly came from a constructor of the library.
			return !f.readOnly && argument >= 0 && f.isLibraryHash(selector.X), fn.Name() == "Sum"
		}
	}
	switch {
	case argument < 0 && receiver == "regexp.Regexp":
		return !oneOf(fn.Name(), "Longest UnmarshalText Copy"), fn.Name() == "SubexpNames"
	case argument < 0 && receiver == "strings.Replacer":
		return true, false
	case argument < 0 && oneOf(receiver, "text/template.Template html/template.Template"):
		return oneOf(fn.Name(), "Execute Name"), false
	case f.readOnly:
		return oneOf(fn.FullName(), "slices.Contains slices.Index strings.Join sort.SearchInts sort.SearchStrings"), false
	case argument < 0 && receiver == "bytes.Buffer":
		return oneOf(fn.Name(), "Write WriteString WriteByte WriteRune String Len Reset Truncate Grow Bytes"), fn.Name() == "Bytes"
	case argument < 0:
		return receiver == "encoding/json.Encoder" && oneOf(fn.Name(), "Encode SetIndent SetEscapeHTML") ||
			receiver == "bytes.Reader" && oneOf(fn.Name(), "Read ReadByte ReadRune Len"), false
	case typeName(f.typeOf(call.Args[argument])) == "bytes.Buffer":
		writesToIt := strings.HasPrefix(fn.FullName(), "fmt.Fprint") || oneOf(fn.FullName(), `io.WriteString encoding/binary.Write encoding/json.NewEncoder
			encoding/json.Compact encoding/json.Indent (*text/template.Template).Execute (*html/template.Template).Execute
			(*text/template.Template).ExecuteTemplate (*html/template.Template).ExecuteTemplate`)
		return argument == 0 && writesToIt, fn.Name() == "NewEncoder"
	case prints(fn):
		return !f.forCompiler && !f.isBuffer && !f.hasMethods(f.typeOf(call.Args[argument])), strings.HasPrefix(fn.Name(), "Append") && argument == 0
	case oneOf(fn.FullName(), "bytes.Clone slices.Clone bytes.Repeat bytes.ToUpper bytes.ToLower bytes.ReplaceAll"):
		return !f.isBuffer, false
	case receiver != "":
		isKnown = oneOf(fn.Name(), "Write Read ReadAt WriteAt") && oneOf(receiver, "bytes.Buffer bytes.Reader strings.Builder strings.Reader os.File") ||
			oneOf(pkg, "encoding/binary encoding/base64 encoding/base32") || receiver == "math/big.Int" && oneOf(fn.Name(), "SetBytes FillBytes")
	case pkg == "slices":
		// Another argument could be put into the first.
		isKnown = types.Identical(f.typeOf(call.Args[argument]), f.typeOf(call.Args[0]))
	default:
		isKnown = oneOf(pkg, `bytes strconv unicode/utf8 unicode/utf16 encoding/hex crypto/subtle crypto/md5 crypto/sha1 crypto/sha256 crypto/sha512 hash/crc32 hash/adler32`) &&
			!strings.HasPrefix(fn.Name(), "New") || oneOf(fn.FullName(), `bytes.NewReader sort.Ints sort.Float64s sort.Strings sort.Slice sort.SliceStable sort.SearchInts
			strings.Join encoding/binary.PutUvarint encoding/binary.PutVarint encoding/binary.Uvarint encoding/binary.Varint`)
	}
	for result := range f.typeOf(call.Fun).(*types.Signature).Results().Variables() {
		returnsIt = returnsIt || !isPlainResult(result.Type())
	}
	// Only a single result can be followed, and only one that is the same kind of reference.
	if returnsIt && fn.FullName() != "bytes.NewReader" {
		isKnown = isKnown && types.Identical(f.typeOf(call), f.typeOf(call.Args[argument]))
	}
	return isKnown, returnsIt
}

// prints reports whether a function turns its arguments into text, and keeps none of them.
func prints(fn *types.Func) bool {
	if fn == nil || fn.Pkg() == nil {
		return false
	}
	name := strings.TrimSuffix(strings.TrimSuffix(fn.Name(), "f"), "ln")
	return fn.Pkg().Path() == "fmt" && oneOf(name, "Print Sprint Fprint Error Append") || fn.Pkg().Path() == "log" && oneOf(name, "Print Fatal Panic")
}

// hasMethods reports whether printing a t might call a method, of its own or of a part of it.
func (u *unit) hasMethods(t types.Type) bool {
	if named, ok := types.Unalias(t).(*types.Named); ok {
		// Another system's files may give the type a method.
		if named.Obj().Pkg() == u.Types && u.unbuilt[named.Obj().Name()] {
			return true
		}
		for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
			if oneOf(method.Obj().Name(), "Format GoString Error String") {
				return true
			}
		}
	}
	switch under := t.Underlying().(type) {
	case *types.Basic:
		return under.Kind() == types.Invalid
	case *types.Pointer:
		return !isPlainData(under.Elem()) || u.hasMethods(under.Elem())
	case *types.Slice:
		return !isPlainData(under.Elem()) || u.hasMethods(under.Elem())
	case *types.Array:
		return u.hasMethods(under.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(under.Fields()), func(field *types.Var) bool { return u.hasMethods(field.Type()) })
	}
	return true
}

func (u *unit) isLibraryHash(expr ast.Expr) bool {
	v := u.varOf(expr)
	if !u.isFixed(v) {
		return false
	}
	d, _ := u.declarationOf(v)
	_, name := u.callOf(d.value)
	pkg, constructor, _ := strings.Cut(name, ".")
	return strings.HasPrefix(constructor, "New") && oneOf(pkg, "crypto/md5 crypto/sha1 crypto/sha256 crypto/sha512 hash/adler32 hash/crc32 hash/crc64 hash/fnv")
}
