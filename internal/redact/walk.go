package redact

import "reflect"

// EachString calls visit with every string that value points to, and the name of its field.
func EachString(value any, visit func(field string, s reflect.Value)) {
	eachString("", reflect.ValueOf(value), visit)
}

func eachString(field string, v reflect.Value, visit func(string, reflect.Value)) {
	switch v.Kind() {
	case reflect.Pointer:
		eachString(field, v.Elem(), visit)
	case reflect.Slice:
		for i := range v.Len() {
			eachString(field, v.Index(i), visit)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() {
				eachString(v.Type().Field(i).Name, v.Field(i), visit)
			}
		}
	case reflect.String:
		visit(field, v)
	}
}
