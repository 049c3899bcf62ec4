(class_declaration "interface" name: (_) @name) @definition.interface
(class_declaration name: (_) @name (enum_class_body)) @definition.enum
(class_declaration name: (_) @name) @definition.class
(object_declaration name: (_) @name) @definition.class
(type_alias type: (_) @name "=" (_) @type) @definition.typedef
(enum_entry (identifier) @name) @definition.enumerator
(class_parameter (identifier) @name . (_) @type) @definition.field
(class_declaration (delegation_specifiers (delegation_specifier
  [(user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation . (user_type) @base)])))
(object_declaration (delegation_specifiers (delegation_specifier
  [(user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation . (user_type) @base)])))

; What a companion holds belongs to its class, as callers write it.
((companion_object (class_body (function_declaration name: (_) @name (function_body)) @definition.function))
  (#set! specifiers "companion") (#set! type ":"))
((companion_object (class_body (function_declaration name: (_) @name) @declaration.function))
  (#set! specifiers "companion") (#set! type ":"))
((function_declaration [(user_type) (nullable_type)] @receiver . name: (_) @name) @definition.function (#set! type ":"))
((function_declaration name: (_) @name (function_body)) @definition.function (#set! type ":"))
((function_declaration name: (_) @name) @declaration.function (#set! type ":"))
(secondary_constructor "constructor" @name) @definition.method

[(lambda_literal) (anonymous_function) (anonymous_initializer) (getter) (setter)] @scope.function
(object_literal (class_body) @scope.type)
[(block) (for_statement) (catch_block) (when_expression)] @scope.block

((type_parameter (identifier) @name) @definition.template_parameter (#set! visible "scope"))
((function_value_parameters (parameter_modifiers (parameter_modifier "vararg")) . (parameter . (identifier) @name) @definition.argument)
  (#set! variadic))
(function_value_parameters (parameter . (identifier) @name . (_) @type) @definition.argument)
(setter "(" . (identifier) @definition.argument)

(source_file (property_declaration [(user_type) (nullable_type)] @receiver . (variable_declaration (identifier) @name))
  @definition.variable)
((property_declaration (variable_declaration (identifier) @name . (_) @type)) @definition.variable (#set! visible "after"))
((property_declaration (variable_declaration (identifier) @name) "=" . (_) @value) @definition.variable (#set! visible "after"))
((property_declaration (variable_declaration (identifier) @name)) @definition.variable (#set! visible "after"))
((for_statement (variable_declaration (identifier) @definition.variable) . (_) @value) (#set! element) (#set! visible "value"))
(variable_declaration (identifier) @name . (_) @type) @definition.variable
(variable_declaration (identifier) @name) @definition.variable
(catch_block (identifier) @definition.variable . (_) @type)

((package_header (qualified_identifier) @module) @alias (#set! all) (#set! specifiers "package"))
(import (qualified_identifier (identifier) @name .) ["*" "as"]) @ignore
(import (qualified_identifier) @module "*" @name) @alias
(import (qualified_identifier) @module "as" (identifier) @name) @alias
(import (qualified_identifier (identifier) @name .) @module . ) @alias
