package analysis

// Object names the IR value that the base of a memory operand points into, or returns "".
func (a *Function) Object(base string) string {
	if a.objects == nil {
		a.objects = a.f.Objects(a.module)
	}
	return a.objects.Of(base)
}
