(class_declaration name: (_) @name) @definition.class
(record_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(annotation_type_declaration name: (_) @name) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
(enum_constant name: (_) @name) @definition.enumerator
(superclass (_) @base)
(super_interfaces (type_list (_) @base))
(extends_interfaces (type_list (_) @base))

(method_declaration name: (_) @name body: (_)) @definition.method
(method_declaration name: (_) @name !body) @declaration.method
(annotation_type_element_declaration name: (_) @name) @declaration.method
(constructor_declaration name: (_) @name) @definition.method
(compact_constructor_declaration name: (_) @name) @definition.method
(field_declaration declarator: (variable_declarator name: (_) @name)) @definition.field
(constant_declaration declarator: (variable_declarator name: (_) @name)) @definition.field
(record_declaration parameters: (formal_parameters (formal_parameter name: (_) @name) @definition.field))

(lambda_expression) @scope.function
(object_creation_expression (class_body) @scope.type)
[(block) (switch_block) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement)] @scope.block

((type_parameter (type_identifier) @name) @definition.template_parameter (#set! visible "scope"))
(formal_parameter name: (_) @name) @definition.argument
((spread_parameter (variable_declarator name: (_) @name)) @definition.argument (#set! variadic))
(lambda_expression parameters: (identifier) @definition.argument)
(inferred_parameters (identifier) @definition.argument)

(local_variable_declaration type: (_) @type declarator: (variable_declarator name: (_) @name value: (_) @value)) @definition.local
(local_variable_declaration declarator: (variable_declarator name: (_) @name !value)) @definition.local
((enhanced_for_statement type: (_) @type name: (_) @definition.local value: (_) @value) (#set! element))
(catch_formal_parameter (catch_type) @type name: (_) @name) @definition.local
(resource name: (_) @name) @definition.local
(instanceof_expression right: (_) @type name: (_) @definition.local)
(type_pattern . (_) @type (identifier) @name .) @definition.local

(import_declaration (scoped_identifier name: (_) @name) @module .) @alias
(import_declaration (scoped_identifier) @module (asterisk) @name) @alias
