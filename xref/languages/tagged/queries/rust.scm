(mod_item name: (identifier) @name body: (_)) @definition.module
(mod_item name: (identifier) @name !body) @declaration.module
(struct_item name: (type_identifier) @name) @definition.struct
(union_item name: (type_identifier) @name) @definition.union
(enum_item name: (type_identifier) @name) @definition.enum
(enum_variant name: (identifier) @name) @definition.enumerator
(field_declaration name: (field_identifier) @name) @definition.field
(trait_item name: (type_identifier) @name) @definition.trait
(trait_item bounds: (trait_bounds [(type_identifier) (scoped_type_identifier) (generic_type)] @base))
(type_item name: (type_identifier) @name) @definition.typedef
(associated_type name: (type_identifier) @name) @declaration.typedef
(function_item name: (identifier) @name) @definition.function
(function_signature_item name: (identifier) @name) @declaration.function
(macro_definition name: (identifier) @name) @definition.macro
((const_item name: (identifier) @name) @definition.variable (#set! visible "scope"))
((static_item name: (identifier) @name) @definition.variable (#set! visible "scope"))

; An impl block is listed under the name of its type, with its trait as a base.
(impl_item type: (_) @name) @declaration.impl
(impl_item trait: (_) @base)

(closure_expression) @scope.function
[(block) (match_arm) (for_expression) (if_expression) (while_expression)] @scope.block

((type_parameter name: (_) @name) @definition.template_parameter (#set! visible "scope"))
((const_parameter name: (_) @name) @definition.template_parameter (#set! visible "scope"))
(function_item parameters: (parameters (parameter pattern: (_) @pattern) @definition.argument))
(function_signature_item parameters: (parameters (parameter pattern: (_) @pattern) @definition.argument))
(closure_parameters (parameter pattern: (_) @pattern) @definition.argument)
(closure_parameters [(identifier) (tuple_pattern) (reference_pattern) (mut_pattern) (struct_pattern)] @pattern @definition.argument)

((let_declaration pattern: (_) @pattern) @definition.variable (#set! visible "after") (#set! lowercase))
((let_condition pattern: (_) @pattern) @definition.variable (#set! visible "after") (#set! lowercase))
((for_expression pattern: (_) @pattern @definition.variable value: (_) @value) (#set! visible "value") (#set! element))
((match_pattern) @pattern @definition.variable (#set! lowercase))

(use_declaration argument: [(identifier) @name (scoped_identifier name: (_) @name) (use_wildcard) @name] @use @alias)
(use_list [(identifier) @name (self) @name (scoped_identifier name: (_) @name) (use_wildcard) @name] @use @alias)
(use_as_clause path: (_) @use alias: (_) @name) @alias
(extern_crate_declaration name: (_) @module alias: (_) @name) @alias
