(function_declaration name: (identifier) @name) @definition.function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @receiver)) name: (_) @name) @definition.method
(method_elem name: (_) @name) @declaration.method
(type_spec name: (_) @name type: (struct_type)) @definition.struct
(type_spec name: (_) @name type: (interface_type)) @definition.interface
(type_spec name: (_) @name) @definition.typedef
(type_alias name: (_) @name) @definition.typedef
(field_declaration name: (field_identifier) @name) @definition.field

; Embedding promotes the members of a type, as inheritance does.
(field_declaration !name type: (_) @base)
(interface_type (type_elem . [(type_identifier) (qualified_type)] @base .))

(func_literal) @scope.function
[(block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)
 (expression_case) (type_case) (default_case) (communication_case) (function_type)] @scope.block

((type_parameter_declaration name: (_) @name) @definition.template_parameter (#set! visible "scope"))
(method_declaration result: (parameter_list (parameter_declaration name: (_) @name) @definition.local))
(function_declaration result: (parameter_list (parameter_declaration name: (_) @name) @definition.local))
(parameter_declaration name: (_) @name) @definition.argument
((variadic_parameter_declaration name: (_) @name) @definition.argument (#set! variadic))

((const_spec (identifier) @name) @definition.variable (#set! visible "after"))
((var_spec name: (identifier) @name) @definition.variable (#set! visible "after"))
((short_var_declaration left: (expression_list . (identifier) @name) right: (expression_list . (_) @value)) @definition.variable
  (#set! visible "after") (#set! once))
((short_var_declaration left: (_) @pattern) @definition.variable (#set! visible "after") (#set! once))
((range_clause left: (expression_list (_) . (identifier) @name) ":=") @definition.variable (#set! visible "after") (#set! element))
((range_clause left: (expression_list . (identifier) @definition.variable) ":="))
((receive_statement left: (_) @pattern @definition.variable ":="))
((type_switch_statement alias: (_) @pattern @definition.variable value: (_) @value) (#set! visible "value"))

(import_spec name: (package_identifier) @name path: (_) @module) @alias
(import_spec !name path: (_) @module) @alias
