(class_declaration declaration_kind: "struct" name: (_) @name) @definition.struct
(class_declaration declaration_kind: "enum" name: (_) @name) @definition.enum
(class_declaration declaration_kind: "extension" name: (_) @name) @declaration.impl
(class_declaration name: (type_identifier) @name) @definition.class
(protocol_declaration name: (_) @name) @definition.interface
(typealias_declaration (type_identifier) @name "=" . (_) @type) @definition.typedef
(associatedtype_declaration "associatedtype" . (type_identifier) @name) @declaration.typedef
(enum_entry name: (simple_identifier) @definition.enumerator)
(inheritance_specifier inherits_from: (_) @base)

((function_declaration "func" . (simple_identifier) @name) @definition.function (#set! type "->"))
((function_declaration name: _ @name . ["(" (type_parameters)]) @definition.function (#set! type "->"))
((protocol_function_declaration name: _ @name . ["(" (type_parameters)]) @declaration.function (#set! type "->"))
(init_declaration "init" @name body: (_)) @definition.method
(init_declaration "init" @name !body) @declaration.method
(deinit_declaration "deinit" @name) @definition.method
(subscript_declaration "subscript" @name (computed_property) @body) @definition.method

[(lambda_literal) (computed_property) (willset_didset_block)] @scope.function
[(if_statement) (while_statement) (for_statement) (switch_entry) (do_statement) (catch_block)] @scope.block
(guard_statement (statements) @scope.block)
(if_statement (statements) @scope.block)

((type_parameter . (type_identifier) @name) @definition.template_parameter (#set! visible "scope"))
((parameter (simple_identifier) @name . ":" "...") @definition.argument (#set! variadic))
(parameter (simple_identifier) @name . ":" (_) @type .) @definition.argument
(parameter (simple_identifier) @name . ":") @definition.argument
(lambda_parameter name: (simple_identifier) @name) @definition.argument

(protocol_property_declaration (pattern bound_identifier: (_) @name) (type_annotation (_) @type)) @declaration.field
((property_declaration (pattern bound_identifier: (_) @name) . (type_annotation (_) @type)) @definition.variable
  (#set! visible "after"))
((property_declaration (pattern bound_identifier: (_) @name)) @definition.variable (#set! visible "after"))
((property_declaration (pattern (pattern (simple_identifier) @definition.variable))))
((for_statement item: (pattern bound_identifier: (_) @definition.local) collection: (_) @value)
  (#set! element) (#set! visible "value"))
(for_statement item: (pattern (pattern (simple_identifier) @definition.local)))
; Without a value, `if let name` goes on to mean the outer name.
((if_statement bound_identifier: (_) @definition.local . "=" . (_) @value) (#set! visible "value"))
((guard_statement bound_identifier: (_) @definition.local . "=" . (_) @value) (#set! visible "value"))
((while_statement bound_identifier: (_) @definition.local . "=" . (_) @value) (#set! visible "value"))
(pattern bound_identifier: (_) @definition.local)
(pattern (value_binding_pattern) (pattern . (simple_identifier) @definition.local .))
