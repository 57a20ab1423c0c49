package mir

import "testing"

func TestObjects(t *testing.T) {
	module := &Module{text: `
  define void @f(ptr %p, ptr addrspace(1) %"a b", i1 %c) {
    %1 = getelementptr inbounds nuw { ptr addrspace(3), [2 x %struct.s] }, ptr %p, i64 1
    %cast = addrspacecast ptr %1 to ptr addrspace(1)
    %q = getelementptr i8, ptr addrspace(1) %"a b", i64 4
    %g = getelementptr i8, ptr getelementptr (i8, ptr @table, i64 8), i64 4
    %masked = tail call ptr @llvm.ptrmask.p0.i64(ptr %g, i64 -16)
    %one = phi ptr [ %1, %entry ]
    %two = phi ptr [ %1, %entry ], [ %p, %loop ]
    %loaded = load ptr, ptr %p
    %self = getelementptr i8, ptr %self, i64 1
  }
  define void @g() {
    %p = bitcast ptr @other to ptr
  }
`}
	objects := (&Function{Name: "f"}).Objects(module)
	for base, want := range map[string]string{
		"%ir.p": "%p", "%ir.cast": "%p", "%ir.one": "%p", "%ir.q": `%"a b"`, `%ir."a b"`: `%"a b"`, "%ir.two": "%two", "%ir.loaded": "%loaded",
		"%ir.self": "%self", "%ir.masked": "@table", "@table": "@table", "`ptr getelementptr inbounds (i8, ptr @table, i64 4)`": "@table",
		"`ptr addrspace(4) poison`": "", "`ptr null`": "null", "`ptr inttoptr (i64 8 to ptr)`": "inttoptri64 8 to ptr", "%stack.0": "", "got": "", "": "",
	} {
		if got := objects.Of(base); got != want {
			t.Errorf("%s points into %q, and not %q", base, got, want)
		}
	}
}
