; Classes and modules may be opened again in any file.
((class name: (_) @path) @definition.class (#set! specifiers "open"))
((module name: (_) @path) @definition.module (#set! specifiers "open") (#set! sort "type"))
(superclass [(constant) (scope_resolution)] @base)
((body_statement (call !receiver method: (identifier) @_word arguments: (argument_list [(constant) (scope_resolution)] @base)))
  (#any-of? @_word "include" "prepend" "extend"))

((method name: (setter name: (_) @name)) @definition.function (#set! specifiers "setter"))
((singleton_method name: (setter name: (_) @name)) @definition.function (#set! specifiers "setter"))
(method name: (_) @name) @definition.function
(singleton_method name: (_) @name) @definition.function
(alias name: [(identifier) (simple_symbol) (setter)] @path) @definition.function
((call !receiver method: (identifier) @_word arguments: (argument_list . (simple_symbol) @path)) @definition.function
  (#any-of? @_word "alias_method" "define_method"))
((call !receiver method: (identifier) @_word arguments: (argument_list (simple_symbol) @path)) @definition.field
  (#any-of? @_word "attr" "attr_reader" "attr_writer" "attr_accessor") (#set! specifiers "accessor") (#set! reach "type"))

[(block) (do_block) (lambda)] @scope.block

(method_parameters (identifier) @definition.argument)
((method_parameters [(splat_parameter name: (_) @name) (hash_splat_parameter name: (_) @name)] @definition.argument)
  (#set! variadic))
(method_parameters [(optional_parameter name: (_) @name) (keyword_parameter name: (_) @name)] @definition.argument)
(block_parameter name: (_) @definition.local)
([(block_parameters (identifier) @definition.local) (lambda_parameters (identifier) @definition.local)])
([(block_parameters (_ name: (identifier) @definition.local)) (lambda_parameters (_ name: (identifier) @definition.local))])
(destructured_parameter (identifier) @definition.local)

(assignment left: (constant) @name) @definition.constant
((assignment left: (global_variable) @path) @definition.variable (#set! once) (#set! reach "file"))
([(assignment left: [(instance_variable) (class_variable)] @path)
  (operator_assignment left: [(instance_variable) (class_variable)] @path)] @definition.field
  (#set! once "field") (#set! reach "type"))
([(assignment left: (identifier) @name) (operator_assignment left: (identifier) @name)] @definition.local (#set! once "function"))
([(left_assignment_list (identifier) @definition.local) (rest_assignment (identifier) @definition.local)
  (for pattern: (identifier) @definition.local) (exception_variable (identifier) @definition.local)]
  (#set! once "function"))
