(function_definition name: (word) @name) @definition.function

(declaration_command ["local" "declare" "typeset"] (variable_assignment name: (variable_name) @name) @definition.variable
  (#set! once))
(declaration_command ["local" "declare" "typeset"] (variable_name) @definition.variable (#set! once))

; Any other variable is global, wherever it is first set. `NAME=value command` sets none.
(command (variable_assignment name: (variable_name) @name) @ignore)
((variable_assignment name: (variable_name) @name) @definition.variable (#set! once) (#set! reach "file"))
((for_statement variable: (variable_name) @definition.variable) (#set! once) (#set! reach "file"))
