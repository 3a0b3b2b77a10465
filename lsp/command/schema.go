package command

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema returns the schema of the command's arguments. Agents pay for every byte of the tool
// list, so the fields of an edit, and the options that all writing commands share, are described
// on multi_edit alone.
func (c Command) Schema() *jsonschema.Schema {
	schema := schemaOf(reflect.TypeOf(c.arguments()).Elem())
	if c.Name != "multi_edit" {
		shared := schemaOf(reflect.TypeFor[Options]()).PropertyOrder
		dropDescriptions(schema, append(shared, schemaOf(reflect.TypeFor[editArgument]()).PropertyOrder...))
	}
	return schema
}

// dropDescriptions removes those of the named properties, and of all that they hold.
func dropDescriptions(schema *jsonschema.Schema, names []string) {
	for name, property := range schema.Properties {
		if slices.Contains(names, name) {
			property.Description = ""
			dropDescriptions(property, property.PropertyOrder)
		} else if property.Items != nil {
			dropDescriptions(property.Items, names)
		}
	}
}

func schemaOf(arguments reflect.Type) *jsonschema.Schema {
	enums := map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[MatchMode](): {Type: "string", Enum: []any{Tolerant, Exact}},
		reflect.TypeFor[end]():       {Type: "string", Enum: []any{atStart, atEnd}},
		reflect.TypeFor[SaveMode]():  {Type: "string", Enum: []any{IfClean, Never}},
	}
	schema, err := jsonschema.ForType(arguments, &jsonschema.ForOptions{TypeSchemas: enums})
	if err != nil {
		panic(fmt.Sprintf("the arguments %v have no schema: %v", arguments, err))
	}
	simplify(schema)
	return schema
}

// simplify removes what small models and strict hosts stumble over: nullable types and
// additionalProperties. Parse is what refuses an unknown argument.
func simplify(schema *jsonschema.Schema) {
	if len(schema.Types) > 0 {
		schema.Type, schema.Types = schema.Types[len(schema.Types)-1], nil
	}
	schema.AdditionalProperties = nil
	if schema.Type == "object" && schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	delete(schema.Properties, hostArgument)
	isHosts := func(name string) bool { return name == hostArgument }
	schema.PropertyOrder = slices.DeleteFunc(schema.PropertyOrder, isHosts)
	for _, property := range schema.Properties {
		simplify(property)
	}
	if schema.Items != nil {
		simplify(schema.Items)
	}
}
