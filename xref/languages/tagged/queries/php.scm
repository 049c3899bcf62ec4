(namespace_definition name: (_) @path body: (_)) @definition.namespace
((namespace_definition name: (_) @path !body) @definition.namespace (#set! extent "rest"))
(class_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(trait_declaration name: (_) @name) @definition.trait
(enum_declaration name: (_) @name) @definition.enum
(enum_case name: (_) @name) @definition.enumerator
(base_clause (_) @base)
(class_interface_clause (_) @base)
(use_declaration [(name) (qualified_name)] @base)

(function_definition name: (_) @name) @definition.function
(method_declaration name: (_) @name body: (_)) @definition.method
(method_declaration name: (_) @name !body) @declaration.method
(const_declaration (const_element . (name) @name)) @definition.constant
((function_call_expression function: (name) @_word arguments: (arguments . (argument (_ . (string_content) @name .))))
  @definition.constant (#eq? @_word "define") (#set! reach "file"))
(property_declaration (property_element name: (variable_name (name) @name))) @definition.field
((property_promotion_parameter name: (variable_name (name) @name)) @definition.field (#set! reach "type"))

[(anonymous_function) (arrow_function)] @scope.function
(anonymous_class) @scope.type

(simple_parameter name: (variable_name (name) @name)) @definition.argument
((variadic_parameter name: (variable_name (name) @name)) @definition.argument (#set! variadic))
(global_declaration (variable_name (name) @outer))
(anonymous_function_use_clause [(variable_name (name) @outer) (by_ref (variable_name (name) @outer))])
([(assignment_expression left: (variable_name (name) @name)) (reference_assignment_expression left: (variable_name (name) @name))
  (static_variable_declaration name: (variable_name (name) @name))] @definition.variable
  (#set! once) (#set! visible "scope"))
((catch_clause type: (_) @type name: (variable_name (name) @definition.variable)) (#set! once) (#set! visible "scope"))
([(list_literal (variable_name (name) @definition.variable))
  (foreach_statement "as" . [(variable_name (name) @definition.variable) (by_ref (variable_name (name) @definition.variable))])
  (pair (variable_name (name) @definition.variable))]
  (#set! once) (#set! visible "scope"))

(namespace_use_clause . [(name) (qualified_name)] @use alias: (_) @name) @alias
(namespace_use_clause [(name) @name (qualified_name (name) @name)] @use !alias) @alias
