((package_statement name: (_) @path (block) @body) @definition.module (#set! specifiers "open") (#set! rooted))
((package_statement name: (_) @path) @definition.module (#set! specifiers "open") (#set! rooted) (#set! extent "rest"))
((class_statement name: (_) @path (block) @body) @definition.module (#set! specifiers "open") (#set! rooted))
((class_statement name: (_) @path) @definition.module (#set! specifiers "open") (#set! rooted) (#set! extent "rest"))
((use_statement module: (_) @_module [(_ content: (_) @base) (list_expression (_ content: (_) @base))])
  (#any-of? @_module "base" "parent") (#set! each))
((assignment_expression left: [(array (varname) @_name) (variable_declaration (array (varname) @_name))]
  right: [(_ content: (_) @base) (list_expression (_ content: (_) @base))]) (#eq? @_name "ISA") (#set! each))

((subroutine_declaration_statement name: (_) @path body: (_)) @definition.function (#set! reach "module"))
((subroutine_declaration_statement name: (_) @path !body) @declaration.function (#set! reach "module"))
((method_declaration_statement name: (_) @path) @definition.function (#set! reach "module"))
((use_statement module: (_) @_module
  [(list_expression . (autoquoted_bareword) @definition.constant)
   (anonymous_hash_expression (list_expression (autoquoted_bareword) @definition.constant))])
  (#eq? @_module "constant"))

[(anonymous_subroutine_expression) (anonymous_method_expression)] @scope.function
[(block) (block_statement) (for_statement) (cstyle_for_statement) (conditional_statement) (loop_statement)] @scope.block

([(mandatory_parameter . (_ (varname) @name)) (optional_parameter . (_ (varname) @name))] @definition.argument)
((slurpy_parameter . (_ (varname) @name)) @definition.argument (#set! variadic))
([(variable_declaration "our" (_ (varname) @name)) (assignment_expression left: (variable_declaration "our" (_ (varname) @name)))]
  @definition.variable (#set! reach "module") (#set! once))
((assignment_expression left: (variable_declaration variable: (_ (varname) @name))) @definition.variable
  (#set! visible "after") (#set! specifiers "internal"))
((variable_declaration (_ (varname) @name)) @definition.variable (#set! specifiers "internal"))
(for_statement ["my" "state"] variable: (_ (varname) @definition.local))

((use_statement module: (_) @module (quoted_word_list content: (_) @name @imported) @alias)
  (#match? @module "^[A-Z]") (#set! each))
