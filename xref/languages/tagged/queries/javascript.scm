; include ecmascript

(class_heritage [(identifier) (member_expression)] @base)
(field_definition property: (_) @name value: [(arrow_function) (function_expression)] @value) @definition.method
(field_definition property: [(property_identifier) (private_property_identifier)] @name) @definition.field
((formal_parameters (rest_pattern) @pattern @definition.argument) (#set! variadic))
(formal_parameters [(identifier) (assignment_pattern) (object_pattern) (array_pattern)] @pattern @definition.argument)
