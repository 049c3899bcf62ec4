(class_definition name: (_) @name) @definition.class
(object_definition name: (_) @name) @definition.class
(package_object name: (_) @name) @definition.class
(trait_definition name: (_) @name) @definition.trait
(enum_definition name: (_) @name) @definition.enum
(simple_enum_case name: (_) @name) @definition.enumerator
(full_enum_case name: (_) @name) @definition.enumerator
(type_definition name: (_) @name) @definition.typedef
(extends_clause [(type_identifier) (stable_type_identifier) (generic_type)] @base)
(class_parameter name: (_) @name) @definition.field

(function_definition name: (_) @name) @definition.function
(function_declaration name: (_) @name) @declaration.function

(lambda_expression) @scope.function
[(instance_expression (template_body) @scope.type) (given_definition body: (_) @scope.type)]
[(block) (indented_block) (for_expression) (case_clause)] @scope.block

((type_parameters name: (_) @definition.template_parameter) (#set! visible "scope"))
((covariant_type_parameter name: (_) @definition.template_parameter) (#set! visible "scope"))
((contravariant_type_parameter name: (_) @definition.template_parameter) (#set! visible "scope"))
((extension_definition (parameters (parameter name: (_) @name type: (_) @type))) @definition.local (#set! visible "node"))
((parameter name: (_) @name type: (repeated_parameter_type)) @definition.argument (#set! variadic))
(parameter name: (_) @name) @definition.argument
(binding name: (_) @name) @definition.argument
(lambda_expression parameters: (identifier) @definition.argument)

((val_definition pattern: (identifier) @name) @definition.variable (#set! visible "after"))
((var_definition pattern: (identifier) @name) @definition.variable (#set! visible "after"))
((val_definition pattern: (_) @pattern) @definition.variable (#set! visible "after") (#set! lowercase))
(val_declaration name: (_) @name) @declaration.variable
(var_declaration name: (_) @name) @declaration.variable
(given_definition name: (_) @name return_type: (_) @type) @definition.variable
((enumerator . [(identifier) (tuple_pattern)] @pattern @definition.local . (_) @value)
  (#set! element) (#set! visible "value"))
((case_clause pattern: (typed_pattern pattern: (identifier) @name) @definition.local))
((case_clause pattern: (_) @pattern @definition.local) (#set! lowercase))

((package_clause name: (_) @module) @alias (#set! all) (#set! specifiers "package"))
(import_declaration (namespace_wildcard) @name @use @alias)
(import_declaration (identifier) @name @use @alias .)
(import_declaration (identifier) @name @use @alias . ",")
(import_declaration (as_renamed_identifier name: (_) @use alias: (identifier) @name) @alias)
(namespace_selectors [(identifier) (namespace_wildcard)] @name @use @alias)
(namespace_selectors (_ name: (_) @use alias: (identifier) @name) @alias)
