; include ecmascript

(abstract_class_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(type_alias_declaration name: (_) @name value: (_) @type) @definition.typedef
(enum_declaration name: (_) @name) @definition.enum
(enum_body name: (property_identifier) @definition.enumerator)
(enum_assignment name: (property_identifier) @name) @definition.enumerator
(internal_module name: (identifier) @name) @definition.namespace
(module name: (identifier) @name) @definition.namespace
(extends_clause value: [(identifier) (member_expression)] @base)
(implements_clause (_) @base)
(extends_type_clause type: (_) @base)

(function_signature name: (_) @name) @declaration.function
(method_signature name: (property_identifier) @name) @declaration.method
(abstract_method_signature name: (property_identifier) @name) @declaration.method
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)] @value) @definition.method
(public_field_definition name: [(property_identifier) (private_property_identifier)] @name) @definition.field
(interface_body (property_signature name: (property_identifier) @name) @definition.field)
(type_alias_declaration value: (object_type (property_signature name: (property_identifier) @name) @definition.field))

[(function_type) (constructor_type) (call_signature) (construct_signature)] @scope.function
((type_parameter name: (_) @name) @definition.template_parameter (#set! visible "scope"))

; A constructor's parameter with a modifier is a field.
((required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name) @definition.field
  (#set! reach "type"))
((required_parameter pattern: (rest_pattern) @pattern) @definition.argument (#set! variadic))
(required_parameter pattern: (_) @pattern) @definition.argument
(optional_parameter pattern: (_) @pattern) @definition.argument
