(module (module_statement (name) @name) @head) @definition.module
(submodule (submodule_statement (name) @name) @head) @definition.module
(program (program_statement (name) @name) @head) @definition.function
(block_data (block_data_statement (name) @name) @head) @definition.function
(derived_type_definition (derived_type_statement (type_name) @name) @head) @definition.struct
(base_type_specifier (identifier) @base)
(enumerator_statement declarator: [(identifier) @name (init_declarator left: (_) @name)] @definition.enumerator)

; A generic name stands for its procedures, but does not contain them.
(interface_statement [(name) (operator) (assignment)] @name) @definition.function
((interface (interface_statement (abstract_specifier)) (_ . (_ name: (_) @name) @head) @declaration.function)
  (#set! specifiers "abstract"))
(interface [(function (function_statement name: (_) @name) @head) (subroutine (subroutine_statement name: (_) @name) @head)]
  @declaration.function)
((submodule (submodule_statement ancestor: (_) @receiver)
  (internal_procedures (_ . [(module_procedure_statement name: (_) @name) (_ (procedure_qualifier "module") name: (_) @name)] @head)
    @definition.function))
  (#set! rooted))
(function (function_statement type: (derived_type name: (_) @type) name: (_) @name) @head) @definition.function
(function (function_statement name: (_) @name) @head) @definition.function
(subroutine (subroutine_statement name: (_) @name) @head) @definition.function
(module_procedure (module_procedure_statement name: (_) @name) @head) @definition.function
((entry_statement name: (_) @name) @definition.function (#set! reach "module"))

(generic_statement declarator: (binding_list (binding_name (identifier) @name))) @declaration.method
(derived_type_procedures (procedure_statement declarator: (binding (binding_name) @name)) @declaration.method)
(derived_type_procedures (procedure_statement (procedure_interface) declarator: (method_name) @name) @declaration.method)
(derived_type_procedures (procedure_statement declarator: (method_name) @name @module @alias))

[(associate_statement) (block_construct) (select_type_statement)] @scope.block

(function_statement parameters: (parameters (identifier) @definition.argument))
(subroutine_statement parameters: (parameters (identifier) @definition.argument))
((function_result (identifier) @definition.variable) (#set! once))
(variable_modification (type_qualifier "external") declarator: (identifier) @outer)
(variable_declaration (type_qualifier "external") declarator: (identifier) @name) @ignore
((variable_declaration type: [(derived_type name: (_) @type) (intrinsic_type) @type (procedure) @type]
  declarator: [(identifier) @name (_ . (identifier) @name) (_ . (sized_declarator . (identifier) @name))]) @definition.variable
  (#set! once) (#set! visible "scope"))
((variable_declaration declarator: [(identifier) @name (_ . (identifier) @name)]) @definition.variable
  (#set! once) (#set! visible "scope"))
((association name: (_) @name selector: (_) @value) @definition.local (#set! visible "after"))

((submodule_statement ancestor: (_) @module) @alias (#set! all))
(use_statement (module_name) @module (included_items (identifier) @name @imported @alias))
(use_statement (module_name) @module (included_items (use_alias (local_name) @name (identifier) @imported) @alias))
(use_statement (module_name) @module (use_alias (local_name) @name (identifier) @imported) @alias)
((use_statement (module_name) @module .) @alias (#set! all))
