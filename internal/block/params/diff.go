package params

import "reflect"

// Difference is a parameter's value in one block where another's is not the same.
type Difference struct {
	Info
	Value  any
	Hidden bool
}

// Diff returns what must be set in old, a block of the same type, for it to
// have the parameters of fresh.
func Diff(old, fresh any) []Difference {
	var list []Difference
	if d, ok := fresh.(Dynamic); ok {
		for _, p := range d.Params() {
			if !reflect.DeepEqual(Get(old, p.Name), d.Param(p.Name)) {
				list = append(list, Difference{Info: p, Value: d.Param(p.Name)})
			}
		}
		return list
	}
	was := fields(old)
	for i, f := range fields(fresh) {
		if value := f.value.Interface(); !reflect.DeepEqual(was[i].value.Interface(), value) {
			list = append(list, Difference{f.Info, value, f.hidden})
		}
	}
	return list
}

// Apply gives block the value, which is known to be valid.
func (d Difference) Apply(block any) error {
	if dynamic, ok := block.(Dynamic); ok {
		return dynamic.SetParam(d.Name, d.Value)
	}
	f := fieldNamed(block, d.Name)
	if f.value.SetZero(); d.Value != nil {
		f.value.Set(reflect.ValueOf(d.Value))
	}
	f.markGiven()
	return nil
}

// SetFolder tells a block that has a hidden parameter "folder" where it was written.
func SetFolder(block any, folder string) {
	for _, f := range fields(block) {
		if f.hidden && f.Name == "folder" {
			f.value.SetString(folder)
		}
	}
}
