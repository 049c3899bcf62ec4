((variable_declaration (assignment_statement
  (variable_list . name: (identifier) @name)
  (expression_list . value: [
    (function_call name: (identifier) @_word arguments: (arguments . (string) @module))
    (dot_index_expression table: (function_call name: (identifier) @_word arguments: (arguments . (string) @module))
      field: (_) @imported)]))) @alias
  (#eq? @_word "require"))
((chunk (variable_declaration (assignment_statement
  (variable_list name: (identifier) @name)
  (expression_list value: (dot_index_expression table: (identifier) @module field: (_) @imported)))) @alias)
  (#eq? @name @imported))

((function_declaration "local" name: (identifier) @name) @definition.function (#set! specifiers "internal"))
(function_declaration name: (identifier) @name) @definition.function
(function_declaration name: (dot_index_expression table: (_) @receiver field: (_) @name)) @definition.function
(function_declaration name: (method_index_expression table: (_) @receiver method: (_) @name)) @definition.method

; A function without a name of its own goes by the name that it is stored under.
((variable_declaration (assignment_statement
  (variable_list . name: (identifier) @name) (expression_list . value: (function_definition) @value))) @definition.function
  (#set! specifiers "internal"))
(assignment_statement
  (variable_list . name: [(identifier) @name (dot_index_expression table: (_) @receiver field: (_) @name)])
  (expression_list . value: (function_definition) @value)) @definition.function
(assignment_statement
  (variable_list . name: (_) @receiver)
  (expression_list . value: (table_constructor (field . name: (identifier) @name value: (function_definition) @value) @definition.function)))
(field name: (identifier) @name value: (function_definition) @value) @definition.method
(chunk (assignment_statement (variable_list name: (dot_index_expression table: (_) @receiver field: (_) @name))) @definition.field)

(function_definition) @scope.function
[(block) (for_statement) (repeat_statement)] @scope.block

(parameters name: (_) @definition.argument)
((variable_declaration [(variable_list name: (identifier) @name) (assignment_statement (variable_list name: (identifier) @name))])
  @definition.variable (#set! visible "after") (#set! specifiers "internal"))
((for_generic_clause (variable_list name: (_) @name)) @definition.local (#set! visible "after"))
((for_numeric_clause name: (_) @name) @definition.local (#set! visible "after"))
((assignment_statement (variable_list name: (identifier) @name)) @definition.variable (#set! once) (#set! reach "file"))
