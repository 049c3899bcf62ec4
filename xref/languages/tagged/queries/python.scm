(class_definition name: (identifier) @name) @definition.class
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))
(function_definition name: (identifier) @name) @definition.function
(type_alias_statement . (type [(identifier) @name (generic_type . (identifier) @name)]) (type) @type) @definition.typedef
(function_definition
  type_parameters: (type_parameter
    (type [(identifier) @definition.template_parameter
           (constrained_type . (type (identifier) @definition.template_parameter))]))
  (#set! visible "scope"))
(class_definition
  type_parameters: (type_parameter
    (type [(identifier) @definition.template_parameter
           (constrained_type . (type (identifier) @definition.template_parameter))]))
  (#set! visible "scope"))

(lambda) @scope.function
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope.block

(parameters (identifier) @definition.argument)
(lambda_parameters (identifier) @definition.argument)
(typed_parameter . (identifier) @name) @definition.argument
(default_parameter name: (identifier) @name) @definition.argument
(typed_default_parameter name: (identifier) @name) @definition.argument
((parameters [(list_splat_pattern (identifier) @name) (dictionary_splat_pattern (identifier) @name)] @definition.argument)
  (#set! variadic))
((lambda_parameters [(list_splat_pattern (identifier) @name) (dictionary_splat_pattern (identifier) @name)] @definition.argument)
  (#set! variadic))
((typed_parameter . [(list_splat_pattern (identifier) @name) (dictionary_splat_pattern (identifier) @name)]) @definition.argument
  (#set! variadic))

; A name bound anywhere in a function is local to all of it, unless a statement says otherwise.
(global_statement (identifier) @outer)
(nonlocal_statement (identifier) @outer)
((assignment left: (identifier) @name) @definition.variable (#set! once) (#set! visible "scope"))
((assignment left: [(pattern_list) (tuple_pattern) (list_pattern)] @pattern) @definition.variable
  (#set! once) (#set! visible "scope"))
((for_statement left: (_) @definition.variable @pattern right: (_) @value)
  (#set! once) (#set! visible "scope") (#set! element))
((for_in_clause left: (_) @definition.variable @pattern . (_) @value)
  (#set! once) (#set! visible "scope") (#set! element))
((as_pattern . (_) @value alias: (as_pattern_target (_) @pattern)) @definition.variable
  (#set! once) (#set! visible "scope"))
((named_expression name: (identifier) @name) @definition.variable
  (#set! once) (#set! visible "scope") (#set! reach "function"))
((case_pattern (dotted_name . (identifier) @definition.variable .)) (#set! once) (#set! visible "scope"))
((keyword_pattern (dotted_name . (identifier) @definition.variable .)) (#set! once) (#set! visible "scope"))
((splat_pattern (identifier) @definition.variable) (#set! once) (#set! visible "scope"))
((as_pattern (case_pattern) (identifier) @definition.variable) (#set! once) (#set! visible "scope"))

((assignment left: (attribute object: (identifier) @self attribute: (identifier) @name)) @definition.field
  (#set! once) (#set! reach "type"))
((pattern_list (attribute object: (identifier) @self attribute: (identifier) @name) @definition.field)
  (#set! once) (#set! reach "type"))

(import_statement name: (dotted_name . (identifier) @name @module) @alias)
(import_statement name: (aliased_import name: (_) @module alias: (_) @name) @alias)
(import_from_statement module_name: (_) @module name: (dotted_name) @name @imported @alias)
(import_from_statement module_name: (_) @module name: (aliased_import name: (_) @imported alias: (_) @name) @alias)
(import_from_statement module_name: (_) @module (wildcard_import) @name @alias)
